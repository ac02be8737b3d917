"""Remove rows from every table and its history, and keep them from coming back. It cannot be undone."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from jobs.runner import add_config, open_warehouse, read_config
from kalbur.errors import InputError
from kalbur.terminal import format_counts

if TYPE_CHECKING:
    from kalbur.config import Config, Task
    from pipelines.forget import Outcome


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="as the classified table shows it")
    add_config(parser, task_help="whose ids they are; needed if several tasks have different sources")


def run(arguments: Namespace) -> int:
    if not all(one.strip() for one in arguments.ids):
        raise InputError("An id is blank. Give each as the classified table shows it.")
    config = read_config(arguments)
    tasks = _sharing_ids(config, arguments.task)
    from pipelines.forget import forget

    sources = {task.source for task in tasks.values()}
    unrelated = [name for name, task in config.tasks.items() if task.source not in sources]
    done = forget(open_warehouse(config), config.folder, tasks, arguments.ids, unrelated)
    print(summary(done, has_id=any(task.id for task in tasks.values())))
    return 0


def _sharing_ids(config: "Config", name: str | None) -> dict[str, "Task"]:
    """The task with all its levels, and the tasks that have its source and its `id`."""

    def whose(name: str) -> tuple[str, ...]:
        task = config.tasks[name]
        if task.when:
            return whose(task.when.task)
        return (task.source, task.id.casefold()) if task.id else (name,)

    groups = {whose(name): name for name in reversed(config.select(name))}
    if len(groups) > 1:
        names = ", ".join(sorted(groups.values()))
        raise InputError(f"One id can mean different rows in different tasks. Add --task with one of: {names}.")
    return {name: task for name, task in config.tasks.items() if whose(name) in groups}


def summary(done: "Outcome", has_id: bool) -> str:
    lines = [f"Rows removed: {format_counts({f'from {table}': count for table, count in done.rows.items()})}"]
    if done.unknown:
        kept_out = "; it is kept out from now on all the same" if has_id else ""
        lines.append(f"No table held {', '.join(map(repr, done.unknown))}{kept_out}.")
    if done.left_alone:
        lines.append(
            f"Not searched, since their tasks have other ids or are not in the config: {', '.join(done.left_alone)}"
        )
    if done.models:
        lines.append(f"Trained on these rows: {', '.join(done.models)}")
        lines.append("To be rid of them: `kalbur train --promote always`, then `kalbur maintain --keep-models 0`.")
    return "\n".join(lines if done.models else [*lines, "No stored model was trained on these rows."])
