"""How a trained model routes each label, for the run's summary, its report and the model's card."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kalbur.evaluation.thresholds import REVIEW_ALL, rows_for_a_promise
from kalbur.models.training import Trained

LABELS_NAMED = 5
TOO_FEW_ROWS = "too few rows"
NEVER_ROUTED = "never routed"


def label_figures(trained: Trained, split: str = "test") -> pd.DataFrame:
    """List the labels, the weakest first, with their columns of `class_metrics`, their `threshold` and a `note`.

    The weakest has the lowest F1, and then the most rows. Labels with no rows in the split come last.
    """
    routed = ["routed_share", "routed_precision", "routed_elsewhere"]
    scores = trained.evaluations[split].classes.reindex(
        columns=["label", "precision", "recall", "f1", "support", *routed]
    )
    table = scores.merge(_promises(trained), on="label", how="outer").fillna({"support": 0, "note": ""})
    table = table.astype({"support": int})
    table.loc[table.support == 0, ["recall", "f1"]] = np.nan
    return table.sort_values(["f1", "support", "label"], ascending=[True, False, True], ignore_index=True)


def routing(trained: Trained) -> list[str]:
    """Say how many rows need no review and how many of those are right, which label is weakest, and what is unkept."""
    return [*_share(trained), *_weakest(trained), *_unkept(trained)]


def _promises(trained: Trained) -> pd.DataFrame:
    rule = trained.classifier.rule
    table = pd.DataFrame({"label": trained.classifier.labels, "threshold": rule.thresholds, "note": ""})
    table.loc[table.threshold == REVIEW_ALL, ["threshold", "note"]] = [np.nan, NEVER_ROUTED]
    table.loc[rule.too_few_rows(), "note"] = TOO_FEW_ROWS
    return table


def _share(trained: Trained) -> list[str]:
    rule = trained.classifier.rule
    if rule.lowest_threshold == REVIEW_ALL:
        most = rule.highest_target()
        advice = f"The held-back rows support {most:g} at most: lower the target, or label" if most else "Label"
        return [f"target_precision {rule.target:g} cannot be met, so every row will need review. {advice} more rows."]
    if "test" not in trained.evaluations:
        return []
    test = trained.evaluations["test"].summary
    target = f"target_precision {rule.target:g}" if rule.target else "no target_precision"
    right = f", and {test['routed_precision']:.1%} of those are right" if test["routed_share"] else ""
    return [f"With {target}: {test['routed_share']:.1%} of test rows need no review{right}."]


def _weakest(trained: Trained) -> list[str]:
    if "test" not in trained.evaluations or trained.evaluations["test"].summary["accuracy"] == 1:
        return []
    weakest = label_figures(trained).iloc[0]
    return [
        f"The weakest label is {weakest.label!r}: precision {weakest.precision:.1%}, recall {weakest.recall:.1%}, "
        f"and {weakest.routed_elsewhere:.1%} of its {weakest.support:,} test rows are routed to another label."
    ]


def _unkept(trained: Trained) -> list[str]:
    rule = trained.classifier.rule
    if rule.target is None:
        return []
    noted = _promises(trained).groupby("note").label.agg(list)
    sentences = []
    if TOO_FEW_ROWS in noted:
        sentences.append(
            f"Too few rows for a promise, which takes {rows_for_a_promise(rule.target):,} held-back rows: "
            f"{_some(noted[TOO_FEW_ROWS])}. Doubtful rows go to review; label more."
        )
    if NEVER_ROUTED in noted and rule.lowest_threshold < REVIEW_ALL:
        sentences.append(
            f"No confidence is shown to be right at the target for {_some(noted[NEVER_ROUTED])}, "
            "so every row that is given such a label needs review."
        )
    return sentences


def _some(labels: Sequence[str]) -> str:
    more = f" and {len(labels) - LABELS_NAMED:,} more" if len(labels) > LABELS_NAMED else ""
    return ", ".join(map(repr, labels[:LABELS_NAMED])) + more
