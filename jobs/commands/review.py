"""Export the least sure rows for people to label, and import their answers."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from jobs.runner import add_config, open_warehouse, read_config
from kalbur.errors import InputError
from kalbur.terminal import format_counts

if TYPE_CHECKING:
    from kalbur.config import Config

MAX_ROWS = 100_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=ACTIONS, help="apply settles the corrections that were inserted with SQL")
    parser.add_argument("file", nargs="?", help="an .xlsx or .csv file (default: <task>-review.xlsx)")
    add_config(parser, task_help="whose rows; needed if there are several tasks")
    parser.add_argument("--rows", type=int, default=200, metavar="N", help="how many to export (default: 200)")


def run(arguments: Namespace) -> int:
    config = read_config(arguments)
    [name] = config.select(arguments.task, only_one=True)
    arguments.file = arguments.file or f"{name}-review.xlsx"
    print(f"{name}: {ACTIONS[arguments.action](config, name, arguments)}")
    return 0


def _export(config: "Config", name: str, arguments: Namespace) -> str:
    from kalbur.review.sheet import refuse_target

    if not 1 <= arguments.rows <= MAX_ROWS:
        raise InputError(f"--rows takes 1 to {MAX_ROWS:,}.")
    refuse_target(file := Path(arguments.file))
    from pipelines.review import export_rows

    if not (count := export_rows(open_warehouse(config), name, file, arguments.rows, config.tasks[name].masking.rules)):
        return "no row is left to review, so no file was written"
    return (
        f"{count:,} rows are in {file}. Fill in `label`, also where `suggested` is right, then `kalbur review import`."
    )


def _import(config: "Config", name: str, arguments: Namespace) -> str:
    if "://" not in arguments.file and not Path(arguments.file).is_file():
        raise InputError(f"There is no file {arguments.file}. Name the file that was filled in.")
    from pipelines.review import import_rows

    imported = import_rows(open_warehouse(config), name, arguments.file, config.tasks[name].masking.rules)
    counts = format_counts({kind: count for kind, count in imported.counts.items() if count})
    if refusals := imported.refusals:
        head = f"{name}: {len(refusals):,} rows are refused; the rest: {counts}. Mend them, and import the file again."
        raise InputError("\n  ".join([head, *refusals]))
    if imported.counts.total() == imported.counts["blank"]:
        return "no row has a label. Fill in the column `label`, and save the file."
    return f"{counts}. The next `kalbur train` learns from them."


def _apply(config: "Config", name: str, _: Namespace) -> str:
    from pipelines.review import apply_waiting

    return f"{apply_waiting(open_warehouse(config), name, config.tasks[name].masking.rules):,} corrections applied"


ACTIONS = {"export": _export, "import": _import, "apply": _apply}
