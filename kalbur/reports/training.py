"""The report of one training run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kalbur.models.candidate import Options
from kalbur.models.training import Trained
from kalbur.reports.charts import Axis, Point, Series, chart, matrix
from kalbur.reports.curves import learning_curves, precision_by_coverage
from kalbur.reports.mistakes import worst_errors
from kalbur.reports.page import records, render
from kalbur.reports.routing import label_figures, routing

MAX_LABELS = 300
TERMS_SHOWN = 8


@dataclass(frozen=True)
class TrainingRun:
    task: str
    run_id: str
    results: Sequence[Trained]
    failures: Mapping[str, str]  # why each of the other candidates has no result
    best: Trained
    rows: pd.DataFrame
    options: Options
    findings: Mapping[str, int] | None  # the audit's counts by kind; None if it failed
    examples: pd.DataFrame  # its first rows of `data_audit`
    terms: pd.DataFrame  # its rows of `terms` for raw text


def training_report(run: TrainingRun) -> str:
    ranked = sorted(run.results, key=lambda one: (one is not run.best, -one.validation_accuracy))
    split = "test" if "test" in run.best.evaluations else "validation"
    models = [_model(place, one, split) for place, one in enumerate(ranked, start=1)]
    classes = label_figures(run.best, split)
    return render(
        "training.html",
        run=run,
        split=split,
        sides=run.rows.split.value_counts().to_dict(),
        models=models,
        cost=_cost(models, split),
        classes=records(classes.head(MAX_LABELS)),
        routing=routing(run.best),
        more_classes=max(0, len(classes) - MAX_LABELS),
        learning=_learning(learning_curves(ranked, run.rows, run.options)),
        coverage=_coverage(run),
        examples={kind: records(rows.sort_values("rank")) for kind, rows in run.examples.groupby("kind")},
        terms=_terms(run.terms),
        errors=worst_errors(run.best, run.rows),
    )


def _model(place: int, trained: Trained, split: str) -> dict:
    evaluation, unseen = trained.evaluations[split], trained.evaluations.get("test_without_near_duplicates")
    return evaluation.summary | {
        "place": place,
        "name": str(trained.candidate),
        "validation": trained.validation_accuracy,
        "unseen": unseen.summary["accuracy"] if unseen else None,
        "seconds": max(trained.train_seconds, 0.01),
        "speed": trained.rows_per_second,
        "matrix": matrix(evaluation.confusion),
    }


def _cost(models: list[dict], split: str) -> dict:
    points = [Point(model["seconds"], model["accuracy"], str(model["place"]), model["name"]) for model in models]
    x = Axis.powers("training time, seconds", [point.x for point in points])
    return chart(x, Axis.shares(f"{split} accuracy", [point.y for point in points]), [Series("", points, line="none")])


def _learning(curves: dict[str, dict[int, float]]) -> dict | None:
    series = [
        Series(name, [Point(rows, score, hint=f"{rows:,} rows: {score:.1%}") for rows, score in curve.items()], colour)
        for colour, (name, curve) in enumerate(curves.items())
    ]
    if not (points := [point for one in series for point in one.points]):
        return None
    x = Axis.powers("train rows", [point.x for point in points])
    return chart(x, Axis.shares("validation accuracy", [point.y for point in points]), series)


def _coverage(run: TrainingRun) -> dict:
    held_back, test = run.best.held_back, run.best.test
    predictions = {
        "held-back rows": pd.DataFrame({"label": held_back.idxmax(axis=1), "confidence": held_back.max(axis=1)}),
        "test rows": test,
    }
    series: list[Series] = []
    for name, rows in predictions.items():
        if len(rows):
            right = np.asarray(rows.label == run.rows.label[rows.index])
            curve = precision_by_coverage(rows.confidence.to_numpy(), right)
            series.append(Series(name, list(map(Point, curve.coverage, curve.precision)), len(series)))
    if target := run.options.target_precision:
        series.append(Series("target_precision", [Point(0, target), Point(1, target)], 2, "dashed"))
    routed = None
    if len(test) and len(sure := test[~test.needs_review]):
        routed = Point(len(sure) / len(test), (sure.label == run.rows.label[sure.index]).mean(), hint="routed")
        series.append(Series("test rows that need no review", [routed], 3, "none"))
    y = Axis.shares("precision", [point.y for one in series for point in one.points])
    return {"chart": chart(Axis.shares("share of rows routed", [0, 1]), y, series), "routed": routed}


def _terms(terms: pd.DataFrame) -> list[tuple[str | None, list[list[dict]]]]:
    """For all rows and then for each label, its commonest terms of each length."""
    ranked = terms.sort_values(["count", "term"], ascending=[False, True])
    shown: dict[str | None, list[list[dict]]] = {}
    top = ranked.groupby(["label", "n"], dropna=False).head(TERMS_SHOWN)
    for term in records(top.sort_values("rows_read", ascending=False, kind="stable")):
        shown.setdefault(term["label"], [[], [], []])[term["n"] - 1].append(term)
    return list(shown.items())[: MAX_LABELS + 1]
