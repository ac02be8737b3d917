"""The `kalbur` command. Each job imports its pipeline only when it runs, so that help and config errors are quick."""

from argparse import ArgumentParser
from collections.abc import Sequence

from jobs import classify, consolidate, evaluate, explore, install, sql, train
from jobs.runner import execute

COMMANDS = {
    "train": train,
    "classify": classify,
    "sql": sql,
    "evaluate": evaluate,
    "explore": explore,
    "consolidate": consolidate,
    "setup": install,
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = ArgumentParser(prog="kalbur", description="Classifies Turkish text in a Delta warehouse.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, job in COMMANDS.items():
        job.add_arguments(commands.add_parser(name, help=job.__doc__, description=job.__doc__))
    arguments = parser.parse_args(argv)
    return execute(COMMANDS[arguments.command].run, arguments)
