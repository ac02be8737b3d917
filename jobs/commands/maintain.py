"""Compact and vacuum the warehouse's tables, and prune old models."""

from argparse import ArgumentParser, Namespace

from jobs.runner import add_config, open_warehouse, read_config
from kalbur.errors import InputError
from kalbur.terminal import format_table


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser, task_help=None)
    parser.add_argument(
        "--keep-models",
        type=int,
        default=10,
        metavar="N",
        help="each task keeps its newest N, the one in use and, unless N is 0, the one before it (default: 10)",
    )
    parser.add_argument(
        "--purge-history", action="store_true", help="delete every older version of the tables; it cannot be undone"
    )


def run(arguments: Namespace) -> int:
    if arguments.keep_models < 0:
        raise InputError("--keep-models must be 0 or more.")
    config = read_config(arguments)
    from pipelines.upkeep import maintain

    done = maintain(open_warehouse(config), arguments.keep_models, arguments.purge_history)
    print(format_table(["table", "files before", "after"], [(table, *files) for table, files in done.files.items()]))
    print(f"Models pruned: {', '.join(done.pruned) or 'none'}")
    return 0
