"""Train and compare each task's models, and put the best in use if it is no worse than the current one."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING

from jobs.figures import HEADER, LABEL_HEADER, ROUTING_HEADER, figures, label_line, percent, routing_figures
from jobs.job import Job, add_summary
from jobs.runner import add_config, read_config
from kalbur.terminal import format_counts, format_table

if TYPE_CHECKING:
    from kalbur.config import Task
    from pipelines.train import Outcome

SPLITS = {
    "test_without_near_duplicates": "no near-dup.",
    "test_both_levels": "both levels",
    "validation": "validation",
    "cross_validation": "folds",
}
LABELS_SHOWN = 10
PROMOTE = {"if-no-worse": None, "always": True, "never": False}


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser)
    add_summary(parser)
    parser.add_argument(
        "--promote", choices=PROMOTE, default="if-no-worse", help="when to put the best in use (default: if-no-worse)"
    )


def run(arguments: Namespace) -> int:
    with Job(arguments.summary) as job:
        config = read_config(arguments)
        tasks = config.select_trainable(arguments.task)
        from pipelines.train import train

        training = partial(train, config=config, promote=PROMOTE[arguments.promote])
        return job.run(config, tasks, lambda warehouse, name, task: summary(name, task, training(warehouse, name)))


def summary(name: str, task: "Task", outcome: "Outcome") -> str:
    """The leaderboard, best on validation rows first."""
    metrics = outcome.metrics
    splits = {split: title for split, title in SPLITS.items() if split in set(metrics.split)}
    accuracy = metrics.set_index(["model_id", "split"]).accuracy
    tests = metrics[metrics.split == "test"].itertuples()
    lines = [
        [
            "*" if row.model_id == outcome.best else "",
            f"{row.model} {row.variant}".strip(),
            row.preparation,
            *figures(row),
            *routing_figures(row),
            *(percent(accuracy.get((row.model_id, split))) for split in splits),
            round(row.train_seconds, 1),
            round(row.rows_per_second),
            round(row.size_bytes / 1e6, 1),
        ]
        for row in sorted(tests, key=lambda row: -accuracy[row.model_id, "validation"])
    ]
    header = ["", "model", "text", *HEADER, *ROUTING_HEADER, *splits.values(), "train s", "rows/s", "MB"]
    return "\n".join(
        [
            f"\n{name}: figures on test rows, in percent; * is the best on validation rows",
            format_table(header, lines, width=48),
            *(f"FAILED {failure.candidate}: {failure.error}" for failure in outcome.failures),
            f"data_audit: {'FAILED' if outcome.findings is None else format_counts(outcome.findings.to_dict())}",
            f"report: {outcome.report or 'FAILED'}",
            *_labels(outcome),
            *outcome.routing,
            *_decision(task, outcome),
        ]
    )


def _labels(outcome: "Outcome") -> list[str]:
    """The best model's figures for its weakest labels."""
    lines = [label_line(row) for row in outcome.labels.head(LABELS_SHOWN).itertuples()]
    count = len(outcome.labels)
    which = f"The weakest {LABELS_SHOWN} of {count:,} labels" if count > LABELS_SHOWN else "Labels, the weakest first"
    return [f"\n{which}; class_metrics has every figure", format_table(LABEL_HEADER, lines, width=48), ""]


def _decision(task: "Task", outcome: "Outcome") -> list[str]:
    reason, before = f"  {outcome.decision.reason}", outcome.before
    if outcome.decision.use:
        next_steps = [
            "  Published labels stay until `kalbur classify --rescore`; `kalbur models rollback` undoes this."
        ]
        return [f"Now in use: {outcome.best}", reason, *(next_steps if before else [])]
    lines = [f"NOT put in use: {outcome.best}", reason]
    if before:
        other_target = before.target_precision != task.target_precision
        lines.append(f"  {before.model_id} stays in use{', with its own target_precision' * other_target}.")
    return [*lines, f"  To use the new one anyway: kalbur models promote {outcome.best}"]
