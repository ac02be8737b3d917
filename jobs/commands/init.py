"""Look at a table or a file, and write a commented config for it."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from jobs.runner import add_config
from kalbur.errors import InputError, cannot_write
from kalbur.terminal import format_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a file, a folder, a glob in quotes, a URI or a catalog table")
    add_config(parser, task_help=None)


def run(arguments: Namespace) -> int:
    file, source = arguments.config, arguments.source.strip()
    if file.exists():
        raise InputError(f"{file} exists, and is never overwritten. Name a new file with --config FILE.")
    from kalbur.starter import config_text, reasons, task_name
    from kalbur.starter.config_text import NO_ID, NO_LABEL
    from pipelines.init import as_seen_from, look_at
    from pipelines.session import start_spark

    proposal = look_at(start_spark(), source)
    _write(file, config_text(proposal, as_seen_from(file.absolute().parent, source), task_name(source)))
    print(f"Wrote {file}, from the first {proposal.rows:,} rows.\n")
    print(format_table(["setting", "column", "why"], reasons(proposal), width=100), end="\n\n")
    if not proposal.id:
        print(NO_ID)
    if not proposal.labels:
        print(f"{NO_LABEL}\nThen fill in the commented lines at the end of {file}.")
    option = "" if file == Path("kalbur.toml") else f" --config {shlex.quote(str(file))}"
    print(f"Next: kalbur train{option} && kalbur classify{option}")
    return 0


def _write(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as new:
            new.write(text)
    except OSError as error:
        raise cannot_write(file, error, "--config") from None
