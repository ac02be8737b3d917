"""Writes models and their figures to the warehouse."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from kalbur.data.fingerprints import FittedRows
from kalbur.evaluation.metrics import Evaluation
from kalbur.model_card import Provenance, model_card
from kalbur.models.training import Trained
from pipelines import model_files
from pipelines.contest import Failure
from pipelines.drift import store_profile
from pipelines.run import Run, not_fatal
from pipelines.threads import side_by_side

log = logging.getLogger(__name__)

Figures = tuple[dict[str, Any], Mapping[str, Evaluation]]  # a model's columns of `model_metrics`, and its splits


@dataclass(frozen=True)
class Entry:
    """One model of a run, stored or failed."""

    model_id: str
    result: Trained | Failure
    size: int = 0

    @property
    def names(self) -> dict[str, Any]:
        parts = ("model", "variant", "preparation")
        return {"model_id": self.model_id} | {part: getattr(self.result.candidate, part) for part in parts}

    @property
    def row(self) -> dict[str, Any]:
        """Its own columns of `models`."""
        if isinstance(result := self.result, Failure):
            return self.names | {"settings": result.candidate.settings.model_dump_json(), "error": str(result.error)}
        return self.names | {
            "path": f"{model_files.FOLDER}/{self.model_id}",
            "settings": result.classifier.estimator.settings.model_dump_json(),
            "labels": result.classifier.labels,
            "threshold": result.classifier.rule.lowest_threshold,
        }


def store_models(
    run: Run, results: Sequence[Trained | Failure], best: Trained, provenance: Provenance, fitted: FittedRows
) -> list[Entry]:
    """Store each model's folder. Until they are enlisted, the nightly job sees no change."""
    entries = []
    for number, result in enumerate(results, start=1):
        model_id, size = f"{run.task}-{result.candidate.model}-{run.id}-{number}", 0
        if isinstance(result, Trained):
            try:
                card = model_card(model_id, result, provenance)
                size = model_files.store(run.warehouse, model_id, result.classifier, fitted, card)
                not_fatal(run.task, "the drift profile", partial(store_profile, run, model_id, result, provenance.rows))
            except Exception as error:
                if result is best:
                    raise
                result = Failure.of(result.candidate, error)
                log.warning("%s: %s cannot be stored: %s", run.task, result.candidate, result.error)
        entries.append(Entry(model_id, result, size))
    return entries


def figures_of(entries: Sequence[Entry]) -> list[Figures]:
    costs = ("train_seconds", "rows_per_second")
    return [
        (entry.names | {cost: getattr(result, cost) for cost in costs} | {"size_bytes": entry.size}, result.evaluations)
        for entry in entries
        if isinstance(result := entry.result, Trained)
    ]


def write_figures(run: Run, models: Sequence[Figures]) -> pd.DataFrame:
    """Write `model_metrics`, `class_metrics` and `confusion`. Returns the rows of the first."""
    metrics, classes, confusion = [], [], []
    for model, evaluations in models:
        for split, evaluation in evaluations.items():
            metrics.append(model | evaluation.summary | {"split": split})
            classes.append(evaluation.classes.assign(model_id=model["model_id"], split=split))
            confusion.append(evaluation.confusion.assign(model_id=model["model_id"], split=split))
    tables = {
        "model_metrics": pd.DataFrame(metrics),
        "class_metrics": pd.concat(classes),
        "confusion": pd.concat(confusion),
    }
    side_by_side(*(partial(run.write, name, rows) for name, rows in tables.items()))
    return tables["model_metrics"]
