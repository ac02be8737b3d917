"""A model's decision rule: from its logits to a label, a confidence, and whether a person should look."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from kalbur.errors import InputError
from kalbur.evaluation.scaling import Scaling
from kalbur.evaluation.thresholds import (
    FLOOR,
    NO_GUARD,
    REVIEW_ALL,
    HeldBack,
    fit_guards,
    fit_thresholds,
    rows_for_a_promise,
)

UNKNOWN_TEXT = "unknown_text"
UNSURE = "unsure"
MAY_BE_OTHER_LABEL = "may_be_other_label"


@dataclass(frozen=True, eq=False)
class DecisionRule:
    """`thresholds` and `guards` have a value for each label, or one for all."""

    scaling: Scaling = field(default_factory=Scaling)
    thresholds: np.ndarray | float = FLOOR  # a row that is given the label with a lower confidence needs review
    guards: np.ndarray | float = NO_GUARD  # so does one that is given another label, if this one is so probable
    target: float | None = None  # the precision that they were set for
    held_back: HeldBack | None = None  # format 1 models have none

    @classmethod
    def fit(cls, logits: np.ndarray, classes: np.ndarray, known: np.ndarray, target: float | None) -> Self:
        """Calibrate on the scores of rows that the model was not fitted on, and set the thresholds for a target."""
        from kalbur.evaluation.calibration import fit_calibration  # scoring does without its optimisers

        calibrated = cls(fit_calibration(logits, classes))
        held_back = HeldBack.of(calibrated.probabilities(logits), classes, known)
        return replace(calibrated, held_back=held_back).with_target(target)

    def with_target(self, target: float | None) -> Self:
        """Return the rule with its thresholds and guards set for another target. No label or confidence changes."""
        if target is None:
            return replace(self, thresholds=FLOOR, guards=NO_GUARD, target=None)
        if not 0 < target < 1:
            raise InputError(f"target_precision is {target}. Give a share between 0 and 1, such as 0.9.")
        if self.held_back is None:
            raise InputError("This model was stored without the scores that a new target needs. Train again.")
        thresholds = fit_thresholds(self.held_back, target)
        guards = fit_guards(self.held_back, thresholds, target)
        return replace(self, thresholds=thresholds, guards=guards, target=target)

    @property
    def lowest_threshold(self) -> float:
        """A lower confidence needs review whatever the label. It is above 1 if no label can be routed."""
        return float(np.min(self.thresholds))

    def highest_target(self) -> float | None:
        """Find the highest target, in hundredths and below its own, at which some label can be routed."""
        lower = (percent / 100 for percent in range(99, 49, -1) if percent / 100 < (self.target or 1))
        return next((target for target in lower if self.with_target(target).lowest_threshold < REVIEW_ALL), None)

    def too_few_rows(self) -> np.ndarray:
        """The classes that have too few held-back rows for a promise."""
        if self.held_back is None or self.target is None:
            return np.zeros(0, int)
        return np.flatnonzero(self.held_back.rows_by_label < rows_for_a_promise(self.target))

    def classes(self, logits: np.ndarray) -> np.ndarray:
        """The class that each row is given."""
        return np.asarray(self.scaling.apply(logits).argmax(axis=1))

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return _softmax_in_place(self.scaling.apply(logits))

    def decide(self, logits: np.ndarray, known: np.ndarray, labels: Sequence[str]) -> pd.DataFrame:
        """Give each row `label`, `confidence`, `runner_up`, `needs_review` and `review_reason`."""
        rows = np.arange(len(logits))
        calibrated = self.scaling.apply(logits)
        best = calibrated.argmax(axis=1)
        runner_up = _second_best(calibrated, best)
        probabilities = _softmax_in_place(calibrated)
        confidence = probabilities[rows, best]
        rivals = probabilities >= self.guards
        rivals[rows, best] = False
        doubts = {
            UNKNOWN_TEXT: ~known,
            UNSURE: ~(confidence >= np.broadcast_to(self.thresholds, len(labels))[best]),
            MAY_BE_OTHER_LABEL: rivals.any(axis=1),
        }
        first_doubt = np.select(list(doubts.values()), range(1, len(doubts) + 1))
        names = np.array(labels, dtype=object)
        return pd.DataFrame(
            {
                "label": names[best],
                "confidence": confidence,
                "runner_up": names[runner_up],
                "needs_review": first_doubt > 0,
                "review_reason": pd.Series(np.array([None, *doubts], dtype=object)[first_doubt], dtype=object),
            }
        )

    def save(self, file: Path) -> None:
        values = {"thresholds": self.thresholds, "guards": self.guards, "target": self.target, **self.scaling._asdict()}
        values |= self.held_back._asdict() if self.held_back else {}
        arrays: dict[str, Any] = {name: value for name, value in values.items() if value is not None}
        np.savez_compressed(file, **arrays)

    @classmethod
    def load(cls, file: Path) -> Self:
        with np.load(file) as stored:
            values = {name: array if array.ndim else array.item() for name, array in stored.items()}
        scaling = Scaling(**{name: values[name] for name in Scaling._fields if name in values})
        held_back = HeldBack(*(values[name] for name in HeldBack._fields)) if "actual" in values else None
        return cls(scaling, values["thresholds"], values["guards"], values.get("target"), held_back)


def _second_best(logits: np.ndarray, best: np.ndarray) -> np.ndarray:
    """The best is hidden and put back, which spares a copy of rows times labels."""
    rows = np.arange(len(logits))
    highest = logits[rows, best]
    logits[rows, best] = -np.inf
    second = logits.argmax(axis=1)
    logits[rows, best] = highest
    return np.asarray(second)


def _softmax_in_place(logits: np.ndarray) -> np.ndarray:
    logits -= logits.max(axis=1, keepdims=True)
    np.exp(logits, out=logits)
    logits /= logits.sum(axis=1, keepdims=True)
    return logits
