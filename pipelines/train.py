"""One task's training: fit every listed model, record its figures, and put the best in use if it is no worse."""

import json
import logging
from dataclasses import dataclass

import pandas as pd
from pyspark.sql import Row

from kalbur.config import Config, Task
from kalbur.data.augment import augment
from kalbur.data.fingerprints import FittedRows, data_version
from kalbur.errors import redact, without_credentials
from kalbur.evaluation.promotion import Decision
from kalbur.model_card import Provenance, library_versions
from kalbur.models.training import Trained
from kalbur.reports.routing import label_figures, routing
from pipelines import registry
from pipelines.both_levels import evaluate_both
from pipelines.contest import Contest, Failure, best_of
from pipelines.data_tables import write_audit, write_exploration
from pipelines.dataset import Dataset, load_dataset
from pipelines.distributed import use_driver_gpus
from pipelines.fitted import fingerprinter_of
from pipelines.labelled import training_of
from pipelines.leaderboard import Entry, figures_of, store_models, write_figures
from pipelines.levels import first_model
from pipelines.promotion import held_out, judge_model
from pipelines.reports import write_training_report
from pipelines.run import Run, not_fatal, recorded_run
from pipelines.threads import side_by_side
from pipelines.warehouse import Warehouse

log = logging.getLogger(__name__)

RECORDED = {
    "label",
    "where",
    "split",
    "unlabelled",
    "max_rows",
    "class_weights",
    "label_mapping",
    "real_labels",
    "stop_words",
    "augment",
}


@dataclass(frozen=True)
class Outcome:
    metrics: pd.DataFrame  # this run's rows of `model_metrics`
    best: str
    labels: pd.DataFrame  # its figures for each label, the weakest first
    routing: list[str]
    decision: Decision
    before: Row | None  # the model that was in use
    failures: list[Failure]
    findings: pd.Series | None  # None if the audit failed
    report: str | None


def train(warehouse: Warehouse, name: str, config: Config, promote: bool | None = None) -> Outcome:
    """`promote` puts the best model in use, or keeps it out, with no comparison."""
    task = config.tasks[name]
    with recorded_run(warehouse, name, "train") as run:
        if task.when:
            first_model(warehouse, task.when)
        data = load_dataset(run, config.folder, task)
        use_driver_gpus(warehouse.spark.sparkContext)  # augmentation may run a model too
        rows = _augmented(run, task, data.rows)
        results = Contest(warehouse.spark.sparkContext, name, rows, data.options).hold(training_of(task))
        if (best := best_of(results)) is None:
            raise next(result.error for result in results if isinstance(result, Failure))
        if best.routes_nothing:
            run.warn(routing(best)[0])
        not_fatal(name, "the figure for both levels", lambda: _judge_both_levels(run, config, best, data))
        log.info("%s: auditing the data and storing the results", name)
        seen = data.rows[data.rows.split != "test"]
        secret = fingerprinter_of(warehouse).secret
        fitted = FittedRows.of(secret, seen.fingerprints, [*seen.id.dropna(), *data.other_ids])
        provenance, test = Provenance(_facts(run, task, data), rows), held_out(data.rows, fitted)
        entries = store_models(run, results, best, provenance, fitted)
        preparations = [result.classifier.preparation for result in results if isinstance(result, Trained)]
        metrics, (before, decision), findings, *_ = side_by_side(
            lambda: write_figures(run, figures_of(entries)),
            lambda: _decide(run, task, best, test, fitted, promote),
            lambda: not_fatal(name, "the audit", lambda: write_audit(run, data, best_of(results, "linear"))),
            lambda: not_fatal(name, "counting terms", lambda: write_exploration(run, task, data.rows, preparations)),
            lambda: run.write("test_rows", test.assign(text_fingerprints=test.fingerprints.map(list))),
            run.write_checks,
        )
        _enlist(run, entries, best, provenance, decision)
        results = [entry.result for entry in entries]
        report = not_fatal(name, "the report", lambda: write_training_report(run, task, results, best, data, findings))
    failures = [result for result in results if isinstance(result, Failure)]
    best_id = run.facts["model_id"]
    return Outcome(metrics, best_id, label_figures(best), routing(best), decision, before, failures, findings, report)


def _augmented(run: Run, task: Task, rows: pd.DataFrame) -> pd.DataFrame:
    grown = augment(rows, training_of(task).augment, task.masking.rules)
    if len(generated := grown.drop(rows.index)):
        log.info(f"{run.task}: {len(generated):,} generated rows join the train rows")
        run.write("augmented_rows", generated.assign(parent_text=generated.parent.map(rows.text)))
    return grown


def _judge_both_levels(run: Run, config: Config, best: Trained, data: Dataset) -> None:
    if (when := config.tasks[run.task].when) and (first := config.tasks[when.task]).training:
        both = evaluate_both(run.warehouse, config.folder, when, first, best.classifier, data.rows)
        best.evaluations.update({"test_both_levels": both} if both else {})


def _facts(run: Run, task: Task, data: Dataset) -> dict[str, object]:
    """The columns of `models` that a run's models share."""
    training = training_of(task)
    settings = {"text": task.text} | training.model_dump(mode="json", include=RECORDED, exclude_defaults=True)
    safe = {key: redact(without_credentials(value)) for key, value in settings.items() if isinstance(value, str)}
    return {
        "run_id": run.id,
        "task": run.task,
        "trained_at": run.started_at,
        "training_source": without_credentials(training.source),
        "training_rows": len(data.rows),
        "training_settings": json.dumps(settings | safe, ensure_ascii=False),
        "data_version": data_version(data.rows),
        "libraries": json.dumps(library_versions()),
        "target_precision": task.target_precision,
    }


def _decide(
    run: Run, task: Task, best: Trained, test: pd.DataFrame, fitted: FittedRows, promote: bool | None
) -> tuple[Row | None, Decision]:
    """The model in use, and whether the best takes its place."""
    current = next((model for model in registry.listed(run.warehouse, run.task) if model.in_use), None)
    if promote is None:
        decision = judge_model(run, best, test, fitted, current, training_of(task).real_labels)
    else:
        decision = Decision(promote, f"That was asked for, with --promote {'always' if promote else 'never'}.")
    return current, decision


def _enlist(run: Run, entries: list[Entry], best: Trained, provenance: Provenance, decision: Decision) -> None:
    [best_id] = [entry.model_id for entry in entries if entry.result is best]
    run.facts |= {"model_id": best_id, "device": best.classifier.estimator.device, "put_in_use": decision.use}
    models = pd.DataFrame([entry.row | provenance.facts for entry in entries])
    models["decision"] = models.model_id.map({best_id: decision.reason})
    registry.enlist(run.warehouse, run.task, models, best_id if decision.use else None)
