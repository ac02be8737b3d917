"""A row of `model_metrics` or `class_metrics`, for the terminal."""

import math
from typing import Any

HEADER = ["accuracy", "95% interval", "macro P/R/F1", "weighted P/R/F1"]


def percent(share: float | None) -> float | str:
    return "" if share is None or math.isnan(share) else round(100 * float(share), 1)


def figures(row: Any) -> list[object]:
    averages = [
        "/".join(str(percent(getattr(row, f"{name}_{average}"))) for name in ("precision", "recall", "f1"))
        for average in ("macro", "weighted")
    ]
    return [percent(row.accuracy), f"{percent(row.accuracy_low)}-{percent(row.accuracy_high)}", *averages]


ROUTING_HEADER = ["routed", "right"]


def routing_figures(row: Any) -> list[object]:
    return [percent(row.routed_share), percent(row.routed_precision)]


LABEL_HEADER = ["label", "test rows", "precision", "recall", *ROUTING_HEADER, "routed elsewhere", ""]


def label_line(row: Any) -> list[object]:
    scores = [percent(row.precision), percent(row.recall)]
    return [row.label, row.support, *scores, *routing_figures(row), percent(row.routed_elsewhere), row.note]
