"""Remove rows from every table and its history, and keep them from coming back. It cannot be undone."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from jobs.runner import add_config, open_warehouse, read_config
from kalbur.errors import InputError
from kalbur.terminal import format_counts

if TYPE_CHECKING:
    from pipelines.forget import Outcome


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="as the classified table shows it")
    add_config(parser, task_help="whose ids they are; needed if several tasks have different sources")


def run(arguments: Namespace) -> int:
    if not all(one.strip() for one in arguments.ids):
        raise InputError("An id is blank. Give each as the classified table shows it.")
    config = read_config(arguments)
    from pipelines.forget import forget, sharing_ids

    tasks = sharing_ids(config, arguments.task)
    done = forget(open_warehouse(config), config.folder, tasks, arguments.ids)
    print(summary(done, has_id=any(task.id for task in tasks.values())))
    return 0


def summary(done: "Outcome", has_id: bool) -> str:
    lines = [f"Rows removed: {format_counts({f'from {table}': count for table, count in done.rows.items()})}"]
    if done.unknown:
        kept_out = "; it is kept out from now on all the same" if has_id else ""
        lines.append(f"No table held {', '.join(map(repr, done.unknown))}{kept_out}.")
    if done.left_alone:
        tables = ", ".join(done.left_alone)
        lines.append(f"Not searched, since their tasks have another source or id, or are not in the config: {tables}")
    if done.models:
        lines.append(f"Trained on these rows: {', '.join(done.models)}")
        lines.append("To be rid of them: `kalbur train --promote always`, then `kalbur maintain --keep-models 0`.")
    return "\n".join(lines if done.models else [*lines, "No stored model was trained on these rows."])
