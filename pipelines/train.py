"""One task's training: fit every listed model, record its figures, and put the best in use."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd

from kalbur.config import Config, Task
from kalbur.data.augment import augment
from kalbur.errors import describe, without_credentials
from kalbur.evaluation.calibration import REVIEW_ALL
from kalbur.models.training import Trained
from pipelines.contest import Contest, Failure, best_of
from pipelines.dataset import load_dataset, write_audit, write_exploration
from pipelines.labelled import training_of
from pipelines.leaderboard import write_models
from pipelines.levels import evaluate_both, first_model
from pipelines.run import Run, recorded_run
from pipelines.warehouse import Warehouse

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    metrics: pd.DataFrame  # this run's rows of `model_metrics`
    in_use: str
    failures: list[Failure]
    findings: pd.Series | None  # None if the audit failed


def train(warehouse: Warehouse, config: Config, name: str) -> Outcome:
    task = config.tasks[name]
    with recorded_run(warehouse, name, "train") as run:
        if task.when:
            first_model(warehouse, task.when)
        data = load_dataset(run, config.folder, task)
        contest = Contest(warehouse.spark.sparkContext, name, _augmented(run, task, data.rows), data.options)
        results = contest.hold(training_of(task))
        failures = [result for result in results if isinstance(result, Failure)]
        if (best := best_of(results)) is None:
            raise failures[0].error
        if best.classifier.threshold == REVIEW_ALL:
            log.warning("%s: no confidence reaches target_precision, so every row will need review", name)
        if task.when and (first := config.tasks[task.when.task]).training:
            with _not_fatal(name, "the figure for both levels"):
                both = evaluate_both(warehouse, config.folder, task.when, first, best.classifier, data.rows)
                best.evaluations.update({"test_both_levels": both} if both else {})
        log.info("%s: auditing the data and storing the results", name)
        findings = None
        with _not_fatal(name, "the audit"):
            findings = write_audit(run, data, best_of(results, "linear"))
        write_exploration(run, task, data.rows, [r.classifier.preparation for r in results if isinstance(r, Trained)])
        source = without_credentials(training_of(task).source)
        metrics = write_models(run, results, best, training_source=source, training_rows=len(data.rows))
    return Outcome(metrics, run.facts["model_id"], failures, findings)


@contextmanager
def _not_fatal(task: str, step: str) -> Iterator[None]:
    """A report that fails is not worth losing hours of training for."""
    try:
        yield
    except Exception as error:
        log.warning("%s: %s failed: %s", task, step, describe(error))


def _augmented(run: Run, task: Task, rows: pd.DataFrame) -> pd.DataFrame:
    grown = augment(rows, training_of(task).augment)
    if len(generated := grown[grown.origin != "source"]):
        log.info(f"{run.task}: {len(generated):,} generated rows join the train rows")
        run.write("augmented_rows", generated.assign(parent_text=generated.parent.map(rows.text)))
    return grown
