"""Remove a column that has left `keep` from the classified table and its history. It cannot be undone."""

from argparse import ArgumentParser, Namespace

from jobs.runner import add_config, open_warehouse, read_config


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("column", metavar="COLUMN", help="as the source or the classified table names it")
    add_config(parser, task_help="whose column, with its other levels; needed if there are several first levels")


def run(arguments: Namespace) -> int:
    config = read_config(arguments)
    tasks = config.select_levels(arguments.task)
    from pipelines.dropping import drop_column

    tables = drop_column(open_warehouse(config), tasks, arguments.column)
    print(f"Dropped {arguments.column} from {', '.join(tables)}, and from all older versions.")
    return 0
