"""How well predicted labels match true ones."""

from dataclasses import dataclass

import pandas as pd
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support


@dataclass(frozen=True)
class Evaluation:
    summary: dict[str, float]
    classes: pd.DataFrame  # label, precision, recall, f1, support
    confusion: pd.DataFrame  # actual, predicted, count; pairs that never occur are left out


def evaluate(actual: pd.Series, predicted: pd.Series) -> Evaluation:
    """Averages are over the labels that occur on either side."""
    pairs = pd.DataFrame({"actual": actual.to_numpy(), "predicted": predicted.to_numpy()})
    labels = sorted({*pairs.actual, *pairs.predicted})
    figures = precision_recall_fscore_support(pairs.actual, pairs.predicted, labels=labels, zero_division=0)
    classes = pd.DataFrame(dict(zip(("precision", "recall", "f1", "support"), figures, strict=True)))
    summary = {"rows": len(pairs), "accuracy": float((pairs.actual == pairs.predicted).mean())}
    interval = binomtest(int((pairs.actual == pairs.predicted).sum()), len(pairs)).proportion_ci(method="wilson")
    summary |= {"accuracy_low": float(interval.low), "accuracy_high": float(interval.high)}
    for name in ("precision", "recall", "f1"):
        summary[f"{name}_macro"] = float(classes[name].mean())
        summary[f"{name}_weighted"] = float(classes[name] @ classes.support / len(pairs))
    return Evaluation(summary, classes.assign(label=labels), pairs.value_counts(sort=False).reset_index())
