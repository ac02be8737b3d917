"""Judges a stored model on another labelled table, and on noisy copies of it."""

import logging
from pathlib import Path

import pandas as pd

from kalbur.config import Task
from kalbur.data.labels import apply_mapping, unify
from kalbur.data.noise import NOISES, add_noise
from kalbur.errors import InputError, without_credentials
from kalbur.evaluation.metrics import evaluate_predictions
from pipelines import model_files, registry
from pipelines.labelled import read_labelled, training_of
from pipelines.leaderboard import write_figures
from pipelines.run import recorded_run
from pipelines.warehouse import Warehouse

log = logging.getLogger(__name__)


def evaluate_model(
    warehouse: Warehouse, folder: Path, name: str, task: Task, model_id: str | None, noise: bool
) -> pd.DataFrame:
    """The task's [training] names the table. Returns this run's rows of `model_metrics`."""
    with recorded_run(warehouse, name, "evaluate") as run:
        model = registry.find_model(warehouse, name, model_id)
        labelled = read_labelled(warehouse, folder, name, task, known=model.labels)
        # A model of format 1 may have several spellings of one label, and any of them is right.
        spelling = dict(zip(model.labels, unify(pd.Series(model.labels)), strict=True))
        labels = apply_mapping(labelled.rows.label, {label: label for label in spelling.values()})
        if not labels.isin(spelling.values()).any():
            raise InputError(f"No row has one of the model's labels: {', '.join(model.labels[:20])}. Check --label.")
        if unknown := (~labels.isin(spelling.values())).sum():
            log.warning(f"{name}: {unknown:,} rows have a label that the model lacks, and count as wrong")
        classifier, texts = model_files.load(warehouse, model), labelled.rows.text.tolist()
        split = f"evaluate {without_credentials(training_of(task).source)}"
        copies = {split: texts} | {f"{split} + {kind}": add_noise(texts, kind) for kind in NOISES if noise}
        answers = {key: classifier.predict(copy).replace({"label": spelling}) for key, copy in copies.items()}
        evaluations = {key: evaluate_predictions(labels, predictions) for key, predictions in answers.items()}
        run.facts |= {"model_id": model.model_id, "device": classifier.estimator.device}
        run.facts |= labelled.facts
        return write_figures(
            run, [({key: model[key] for key in ("model_id", "model", "variant", "preparation")}, evaluations)]
        )
