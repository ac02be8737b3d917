"""The `kalbur` command. Each job imports its pipeline only when it runs, so that help and config errors are quick."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from jobs import commands
from jobs.runner import execute


def main(argv: Sequence[str] | None = None) -> int:
    parser = ArgumentParser(prog="kalbur", description="Classifies Turkish text in a Delta warehouse.")
    choices = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    modules = [module.name for module in iter_modules(commands.__path__)]
    jobs = {name.replace("_", "-"): import_module(f"{commands.__name__}.{name}") for name in modules}
    for name, job in jobs.items():
        job.add_arguments(choices.add_parser(name, help=job.__doc__, description=job.__doc__))
    words = list(sys.argv[1:] if argv is None else argv)
    arguments, left_over = parser.parse_known_args(words)
    command = arguments.command
    if left_over:  # argparse takes positionals only up to the next option, unless it is told that they are intermixed
        words.remove(command)
        arguments = choices.choices[command].parse_intermixed_args(words, Namespace(command=command))
    return execute(jobs[command].run, arguments)
