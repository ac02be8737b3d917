"""One task's training: fit every listed model, record its figures, and put the best in use."""

import logging
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pandas as pd

from kalbur.config import Task
from kalbur.data.augment import augment
from kalbur.errors import without_credentials
from kalbur.evaluation.calibration import REVIEW_ALL
from kalbur.models.estimator import MODELS
from kalbur.models.training import Trained, train_model
from pipelines import registry
from pipelines.dataset import Dataset, load_dataset, write_audit, write_exploration
from pipelines.labelled import training_of
from pipelines.run import Run, recorded_run
from pipelines.warehouse import Warehouse

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    metrics: pd.DataFrame  # this run's rows of `model_metrics`
    in_use: str
    findings: pd.Series


def train(warehouse: Warehouse, folder: Path, name: str, task: Task) -> Outcome:
    training = training_of(task)
    with recorded_run(warehouse, name, "train") as run:
        data = load_dataset(run, folder, task)
        rows = _augmented(run, task, data.rows)
        models: dict[str, Trained] = {}
        for model, chosen in product(training.models, training.preparations or [None]):
            preparation = chosen or MODELS[model].preparation
            log.info("%s: training %s on %s text", name, model, preparation)
            models[f"{name}-{model}-{preparation}-{run.id}"] = train_model(
                model,
                preparation,
                rows,
                training.settings(model),
                unlabelled=data.unlabelled,
                stop_words=data.stop_words,
                target_precision=task.target_precision,
            )
        log.info("%s: auditing the data and storing the results", name)
        findings = write_audit(run, data, _out_of_fold(data, list(models.values())))
        write_exploration(run, task, data.rows, [trained.classifier.preparation for trained in models.values()])
        best = max(models, key=lambda model_id: models[model_id].evaluations["validation"].summary["accuracy"])
        if models[best].classifier.threshold == REVIEW_ALL:
            log.warning("%s: no confidence reaches target_precision, so every row will need review", name)
        metrics = _record(run, task, data, models, best)
    return Outcome(metrics, best, findings)


def _augmented(run: Run, task: Task, rows: pd.DataFrame) -> pd.DataFrame:
    """Generated rows join their parent's group, so that no fold is scored by a model that saw its copies."""
    grown = augment(rows, training_of(task).augment)
    if len(generated := grown[grown.origin != "source"]) == 0:
        return rows
    run.write("augmented_rows", generated.assign(parent_text=generated.parent.map(rows.text)))
    log.info(f"{run.task}: {len(generated):,} generated rows join the train rows")
    parents = grown.parent.map(rows.group).fillna(-1 - grown.index.to_series())
    return grown.assign(group=grown.group.where(grown.origin == "source", parents))


def _out_of_fold(data: Dataset, models: list[Trained]) -> pd.DataFrame:
    linear = next((trained for trained in models if trained.classifier.name == "linear"), None)
    return (linear or train_model("linear", None, data.rows)).held_back


def _record(run: Run, task: Task, data: Dataset, models: dict[str, Trained], best: str) -> pd.DataFrame:
    """Store the models and their figures. `models` is written last: until then, the night sees no change."""
    listed, metrics, classes, confusion = [], [], [], []
    for model_id, trained in models.items():
        classifier = trained.classifier
        identity = {"model_id": model_id, "model": classifier.name, "preparation": classifier.preparation.name}
        path = registry.store(run.warehouse, model_id, classifier)
        listed.append(identity | {"path": path, "settings": classifier.estimator.settings.model_dump_json()})
        costs = {"train_seconds": trained.train_seconds, "rows_per_second": trained.rows_per_second}
        for split, evaluation in trained.evaluations.items():
            metrics.append(identity | costs | evaluation.summary | {"split": split})
            classes.append(evaluation.classes.assign(model_id=model_id, split=split))
            confusion.append(evaluation.confusion.assign(model_id=model_id, split=split))
    run.write("model_metrics", pd.DataFrame(metrics))
    run.write("class_metrics", pd.concat(classes))
    run.write("confusion", pd.concat(confusion))
    entries = pd.DataFrame(listed).assign(
        run_id=run.id,
        task=run.task,
        in_use=[model_id == best for model_id in models],
        training_source=without_credentials(training_of(task).source),
        training_rows=len(data.rows),
        trained_at=run.started_at,
    )
    registry.enlist(run.warehouse, run.task, entries)
    run.facts |= {"model_id": best, "device": models[best].classifier.estimator.device}
    return pd.DataFrame(metrics)
