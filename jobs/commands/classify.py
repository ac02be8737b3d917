"""Classify each task's new and edited rows into its Delta tables."""

from argparse import ArgumentParser, Namespace
from functools import partial

from jobs.job import Job, add_summary
from jobs.runner import add_config, read_config

COUNTS = ("classified", "unchanged", "duplicate", "quarantined")


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser)
    add_summary(parser)
    parser.add_argument("--rescore", action="store_true", help="score every row again, with the model now in use")
    parser.add_argument(
        "--accept-new-texts", action="store_true", help="go on although most published ids come with another text"
    )


def run(arguments: Namespace) -> int:
    with Job(arguments.summary) as job:
        config = read_config(arguments)
        tasks = config.select(arguments.task)
        from pipelines.classify import Flags, classify

        night = partial(classify, folder=config.folder, flags=Flags(arguments.rescore, arguments.accept_new_texts))
        return job.run(config, tasks, lambda warehouse, name, task: summary(name, night(warehouse, name, task).facts))


def summary(name: str, facts: dict) -> str:
    counts = " + ".join(f"{facts[f'rows_{count}']:,} {count}" for count in COUNTS)
    apart = "".join(f"; {rows:,} {count}" for count in ("deleted", "forgotten") if (rows := facts[f"rows_{count}"]))
    device = f" on {facts['device']}" if facts["device"] else ""
    lines = [f"{name}: {facts['rows_read']:,} read = {counts}{apart}", f"  model {facts['model_id']}{device}"]
    lines += [f"  kept column {column}: {decision}" for column, decision in facts["kept"].items()]
    return "\n".join(lines)
