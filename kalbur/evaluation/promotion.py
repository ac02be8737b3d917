"""Whether a new model may take the place of the one in use."""

from dataclasses import dataclass

import pandas as pd
from scipy.stats import binomtest

MIN_ROWS = 20
CLEARLY = 0.05  # the level of the sign test
ONE_SIDED_99 = 2.326


@dataclass(frozen=True)
class Decision:
    use: bool
    reason: str


def decide(fresh: pd.DataFrame, earlier: pd.DataFrame, routes_better: bool = False) -> Decision:
    """From the new run's test rows and the current model's own, less any that either model was fitted on.

    Both have `key`, `label`, and each model's answer in `new` and `current`. The new rows alone would not do:
    where their labels are spoilt, both models score alike on them. `routes_better` says that only the new model
    routes each label on its own, which is worth a gap that may be chance.
    """
    pooled = pd.concat([fresh, earlier]).drop_duplicates(["key", "label"])
    if _clearly_worse(earlier):
        return Decision(False, f"It is worse on the current model's own test rows: {_scores(earlier)}.")
    if (count := pooled.key.nunique()) < MIN_ROWS:
        return Decision(
            False, f"A comparison needs {MIN_ROWS} test rows that neither model was fitted on; {count} are."
        )
    rows = fresh if len(fresh) >= MIN_ROWS else pooled
    is_behind = _right(rows, "new").sum() < _right(rows, "current").sum()
    if is_behind and (_clearly_worse(rows) or not routes_better):
        doubt = "" if _clearly_worse(rows) else " The gap may be chance."
        return Decision(False, f"It is worse on test rows that neither model was fitted on: {_scores(rows)}.{doubt}")
    if not beats_chance(pooled.label, pooled.new):
        return Decision(False, f"It is no better than guessing: {_scores(pooled)}. Check the labels.")
    if is_behind:
        return Decision(True, f"It routes each label on its own, and is within chance on test rows: {_scores(rows)}.")
    return Decision(True, f"It is no worse on test rows that neither model was fitted on: {_scores(rows)}.")


def beats_chance(actual: pd.Series, predicted: pd.Series) -> bool:
    """Whether Cohen's kappa is clearly above 0. Unlike accuracy, it is fair where one label has most rows."""
    p, q = actual.value_counts(normalize=True).align(predicted.value_counts(normalize=True), fill_value=0)
    by_chance = float(p @ q)
    variance = max(by_chance + by_chance**2 - float((p * q) @ (p + q)), 0) / len(actual)
    gain = (actual.to_numpy() == predicted.to_numpy()).mean() - by_chance
    return bool(gain > ONE_SIDED_99 * variance**0.5 + 1e-9)


def _right(rows: pd.DataFrame, model: str) -> pd.Series:
    return rows[model] == rows.label


def _clearly_worse(rows: pd.DataFrame) -> bool:
    new, current = _right(rows, "new"), _right(rows, "current")
    lost, differing = int((current & ~new).sum()), int((current != new).sum())
    return differing > 0 and bool(binomtest(lost, differing, alternative="greater").pvalue < CLEARLY)


def _scores(rows: pd.DataFrame) -> str:
    new, current = _right(rows, "new"), _right(rows, "current")
    return (
        f"{new.sum():,} of {len(rows):,} right ({new.mean():.1%}), "
        f"against the current model's {current.sum():,} ({current.mean():.1%})"
    )
