"""How well predicted labels match true ones."""

from dataclasses import dataclass, replace

import pandas as pd
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support

from kalbur.evaluation.calibration import calibration_error


@dataclass(frozen=True)
class Evaluation:
    summary: dict[str, float]
    classes: pd.DataFrame  # label, precision, recall, f1, support; for predictions, how each label is routed too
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


def evaluate_predictions(actual: pd.Series, predictions: pd.DataFrame) -> Evaluation:
    """The same for what `Classifier.predict` gives, and how far its confidence can be trusted."""
    evaluation = evaluate(actual, predictions.label)
    right, routed = actual.to_numpy() == predictions.label.to_numpy(), ~predictions.needs_review.to_numpy(bool)
    trust = {
        "calibration_error": calibration_error(predictions.confidence.to_numpy(float), right),
        "routed_share": float(routed.mean()),
        "routed_precision": float(right[routed].mean()) if routed.any() else float("nan"),
    }
    classes = evaluation.classes.join(_routing_by_label(actual, predictions), on="label")
    return replace(evaluation, summary=evaluation.summary | trust, classes=classes)


def _routing_by_label(actual: pd.Series, predictions: pd.DataFrame) -> pd.DataFrame:
    """Of a label's rows, the shares that are routed and routed elsewhere; of those routed to it, the share right."""
    truth = actual.to_numpy()
    given = predictions.label.to_numpy()
    routed = ~predictions.needs_review.to_numpy(bool)
    right = pd.Series(truth == given)
    return pd.DataFrame(
        {
            "routed_share": pd.Series(routed).groupby(truth).mean(),
            "routed_precision": right[routed].groupby(given[routed]).mean(),
            "routed_elsewhere": (routed & ~right).groupby(truth).mean(),
        }
    )
