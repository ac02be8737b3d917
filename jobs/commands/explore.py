"""Describe and audit each task's training data, without storing a model."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from jobs.runner import add_config, for_each, open_warehouse, read_config
from kalbur.stop_word_file import write_stop_words
from kalbur.terminal import format_counts, format_table

if TYPE_CHECKING:
    from kalbur.config import Task
    from pipelines.explore import Exploration

LABELS_SHOWN = 30
TERMS_SHOWN = 8


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument("--stop-words", type=Path, metavar="FILE", help="write the task's stop words here, to edit")


def run(arguments: Namespace) -> int:
    config = read_config(arguments)
    tasks = config.select_trainable(arguments.task, only_one=bool(arguments.stop_words))
    from expectations.judging import warm_up
    from pipelines.explore import explore

    warm_up()
    warehouse = open_warehouse(config)

    def work(name: str, task: "Task") -> str:
        found = explore(warehouse, config.folder, name, task)
        if arguments.stop_words:
            write_stop_words(arguments.stop_words, found.stop_words)
        return summary(name, found)

    return for_each(tasks, work)


def summary(name: str, found: "Exploration") -> str:
    stats = found.stats.assign(label=found.stats.label.fillna("(all)")).round(1)
    shown = stats.sort_values("rows", ascending=False, kind="stable").groupby("preparation").head(LABELS_SHOWN + 1)
    top = found.terms.sort_values(["count", "term"], ascending=[False, True]).groupby(["preparation", "n"]).term
    terms = [(*key, ", ".join(words.head(TERMS_SHOWN))) for key, words in top]
    return "\n\n".join(
        [
            f"\n{name}: labels and lengths (all of them are in label_stats)",
            format_table(list(shown.columns), shown.astype(object).to_numpy().tolist(), width=40),
            format_table(["preparation", "n", "commonest terms (per label in terms)"], terms, width=100),
            f"data_audit: {format_counts(found.findings.to_dict())}",
        ]
    )
