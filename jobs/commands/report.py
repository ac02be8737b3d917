"""Write the report of a night or a training run, as one HTML file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from jobs.runner import add_config, for_each, open_warehouse, read_config
from kalbur.errors import InputError
from kalbur.user_files import write_text

if TYPE_CHECKING:
    from kalbur.config import Task


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--run", metavar="ID", help="a run_id from the runs table (default: the last night)")
    which.add_argument("--training", action="store_true", help="the last training's report")
    parser.add_argument("--out", type=Path, metavar="FILE", help="an .html file (default: in the warehouse's _reports)")


def run(arguments: Namespace) -> int:
    config = read_config(arguments)
    out = arguments.out
    tasks = config.select(arguments.task, only_one=bool(out or arguments.run))
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, and {out} is not named like one. End --out in .html.")
    from pipelines.reports import find_report

    warehouse = open_warehouse(config)

    def work(name: str, task: "Task") -> str:
        report = find_report(warehouse, name, arguments.run, arguments.training)
        if out:
            write_text(out, report.html, "--out")
        elif not report.stored:
            report.file.write_text(report.html)
        return f"{name}: {out or report.file.uri}"

    return for_each(tasks, work)
