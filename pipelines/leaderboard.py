"""Writes models and their figures to the warehouse."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from kalbur.evaluation.metrics import Evaluation
from kalbur.models.training import Trained
from pipelines import registry
from pipelines.contest import Failure
from pipelines.run import Run

log = logging.getLogger(__name__)

Figures = tuple[dict[str, Any], Mapping[str, Evaluation]]  # a model's columns of `model_metrics`, and its splits


def write_figures(run: Run, models: Sequence[Figures]) -> pd.DataFrame:
    """Write `model_metrics`, `class_metrics` and `confusion`. Returns the rows of the first."""
    metrics, classes, confusion = [], [], []
    for model, evaluations in models:
        for split, evaluation in evaluations.items():
            metrics.append(model | evaluation.summary | {"split": split})
            classes.append(evaluation.classes.assign(model_id=model["model_id"], split=split))
            confusion.append(evaluation.confusion.assign(model_id=model["model_id"], split=split))
    run.write("model_metrics", pd.DataFrame(metrics))
    run.write("class_metrics", pd.concat(classes))
    run.write("confusion", pd.concat(confusion))
    return pd.DataFrame(metrics)


def write_models(run: Run, results: Sequence[Trained | Failure], best: Trained, **data: object) -> pd.DataFrame:
    """Store the models, then their figures, and list them last: until then, the nightly job sees no change."""
    listed, figures = [], []
    for number, result in enumerate(results, start=1):
        candidate = result.candidate
        model_id = f"{run.task}-{candidate.model}-{run.id}-{number}"
        model = {"model_id": model_id, "model": candidate.model, "preparation": candidate.preparation}
        model["variant"] = candidate.variant
        size = 0
        if isinstance(result, Trained):
            try:
                size = registry.store(run.warehouse, model_id, result.classifier)
            except Exception as error:
                if result is best:
                    raise
                result = Failure.of(candidate, error)
                log.warning("%s: %s cannot be stored: %s", run.task, candidate, result.error)
        if isinstance(result, Failure):
            listed.append(model | {"settings": candidate.settings.model_dump_json(), "error": str(result.error)})
            continue
        classifier = result.classifier
        costs = {"train_seconds": result.train_seconds, "rows_per_second": result.rows_per_second}
        figures.append((model | costs | {"size_bytes": size}, result.evaluations))
        settings = classifier.estimator.settings.model_dump_json()
        listed.append(
            model | {"path": f"{registry.FOLDER}/{model_id}", "settings": settings, "labels": classifier.labels}
        )
        if result is best:
            run.facts |= {"model_id": model_id, "device": classifier.estimator.device}
    metrics = write_figures(run, figures)
    entries = pd.DataFrame(listed).assign(run_id=run.id, task=run.task, trained_at=run.started_at, **data)
    registry.enlist(run.warehouse, run.task, entries.assign(in_use=[result is best for result in results]))
    return metrics
