"""Train and compare each task's models, and put the best on validation rows in use."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from jobs.runner import add_config, for_each, open_warehouse, read_config
from kalbur.terminal import format_counts, format_table

if TYPE_CHECKING:
    from pipelines.train import Outcome

SPLITS = {"validation": "validation", "test": "test", "test_without_near_duplicates": "test, no near-duplicates"}


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser)


def run(arguments: Namespace) -> int:
    config = read_config(arguments)
    tasks = config.select_trainable(arguments.task)
    from pipelines.train import train

    warehouse = open_warehouse(config)
    return for_each(tasks, lambda name, task: summary(name, train(warehouse, config.folder, name, task)))


def summary(name: str, outcome: "Outcome") -> str:
    lines = []
    for model_id, figures in outcome.metrics.groupby("model_id", sort=False):
        first, accuracy = figures.iloc[0], dict(zip(figures.split, figures.accuracy.tolist(), strict=True))
        costs = round(float(first.train_seconds), 1), round(first.rows_per_second)
        marker = "in use" if model_id == outcome.in_use else ""
        lines.append([first.model, first.preparation, *map(accuracy.get, SPLITS), *costs, marker])
    table = format_table(["model", "preparation", *SPLITS.values(), "train s", "rows/s", ""], lines)
    return f"\n{name}: accuracy\n{table}\ndata_audit: {format_counts(outcome.findings.to_dict())}"


if __name__ == "__main__":
    from jobs.cli import main

    sys.exit(main(["train", *sys.argv[1:]]))
