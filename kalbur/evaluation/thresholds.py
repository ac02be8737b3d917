"""Sets each label's threshold and guard, so that a target precision is kept both ways.

The threshold is the confidence from which the rows routed to a label are right at the target. The guard is the
probability of a label from which a row is not routed to any other, so that at most twice the allowed error of the
label's own rows goes elsewhere. Both hold with at least 90% confidence.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy.special import bdtr

RISK = 0.1  # that a promise fails, for all that the held-back rows show
GUARD_RISK = 0.01  # where the rows allow it: nobody looks at a row that is routed elsewhere
ONE_SIDED_90 = 1.2816
FLOOR = 0.5  # a lower confidence needs review, whatever the target
REVIEW_ALL = 2.0  # a threshold that no confidence reaches
NO_GUARD = 2.0
DECIMALS = 6  # confidences that agree this far are one value, whatever rounding does to them on a night
HEADROOM = 0.875  # of the promised share that a guard lets through, however many rows there are to set it by
LOOK_ALIKES_PER_ROW = 10
LOOK_ALIKE_SHARE = 0.25  # of all rows, shared by a label and those that are no larger


class HeldBack(NamedTuple):
    """What a model made of the rows that it was not fitted on: enough to set thresholds for any target."""

    actual: np.ndarray  # each row's class
    predicted: np.ndarray
    confidence: np.ndarray  # 0 for a text that the model cannot know, which is never routed
    actual_probability: np.ndarray
    look_alike: np.ndarray  # for each label, the probability from which a row is among those most like it

    @classmethod
    def of(cls, probabilities: np.ndarray, classes: np.ndarray, known: np.ndarray) -> Self:
        """Summarise calibrated probabilities. The rows are sorted, so nothing ties one to the labelled table."""
        predicted = probabilities.argmax(axis=1)
        confidence = np.where(known, probabilities.max(axis=1), 0)
        own = probabilities[np.arange(len(classes)), classes]
        order = np.lexsort([own, classes])
        look_alike = _look_alike_probabilities(probabilities, classes, predicted)
        return cls(classes[order], predicted[order], confidence[order], own[order], look_alike)

    @property
    def rows_by_label(self) -> np.ndarray:
        return np.bincount(self.actual, minlength=len(self.look_alike))


def rows_for_a_promise(target: float) -> int:
    """The fewest rows of a label that can show both promises, if the model gets them all right."""
    to_keep_precision = ONE_SIDED_90**2 * target / (1 - target)
    to_set_a_guard = math.log(RISK) / math.log(2 * target - 1) if target > 0.5 else 1
    return math.ceil(max(to_keep_precision, to_set_a_guard))


def fit_thresholds(held_back: HeldBack, target: float) -> np.ndarray:
    """Find each label's threshold. Labels with too few rows for their own share one, which is at least the target."""
    likely = held_back.confidence >= FLOOR
    predicted = held_back.predicted[likely]
    confidence = held_back.confidence[likely]
    right = predicted == held_back.actual[likely]
    too_few = held_back.rows_by_label < rows_for_a_promise(target)
    pooled = too_few[predicted]
    thresholds = np.full(len(too_few), max(target, fit_threshold(confidence[pooled], right[pooled], target)))
    for label in np.flatnonzero(~too_few):
        given = predicted == label
        thresholds[label] = fit_threshold(confidence[given], right[given], target)
    return thresholds.clip(min=FLOOR)


def fit_threshold(confidence: np.ndarray, correct: np.ndarray, precision: float) -> float:
    """The lowest confidence from which Wilson's lower bound on precision still reaches the target."""
    negated, place, rows = np.unique(-confidence.round(DECIMALS), return_inverse=True, return_counts=True)
    enough = -negated[_wilson_lower_bound(np.bincount(place, correct).cumsum(), rows.cumsum()) >= precision]
    return float(enough[-1] - 10**-DECIMALS) if len(enough) else REVIEW_ALL


def fit_guards(held_back: HeldBack, thresholds: np.ndarray, target: float) -> np.ndarray:
    """Find each label's guard, by class-conditional conformal prediction on the rows that the thresholds would lose.

    A label with too few rows for that is guarded against its look-alikes.
    """
    routed = held_back.confidence >= thresholds[held_back.predicted]
    lost = routed & (held_back.predicted != held_back.actual)
    actual = held_back.actual[lost]
    probability = held_back.actual_probability[lost]
    guards = held_back.look_alike.copy()
    for label, rows in enumerate(held_back.rows_by_label.tolist()):
        if (allowed := _allowed_losses(rows, target)) is not None:
            caught = np.sort(probability[actual == label])[allowed:]
            guards[label] = caught[0] * (1 - 10**-DECIMALS) if len(caught) else NO_GUARD
    return guards


def _wilson_lower_bound(right: np.ndarray, n: np.ndarray) -> np.ndarray:
    z = ONE_SIDED_90
    seen = right / n
    spread = z * np.sqrt(seen * (1 - seen) / n + z**2 / (4 * n**2))
    return np.asarray((seen + z**2 / (2 * n) - spread) / (1 + z**2 / n))


def _allowed_losses(rows: int, target: float) -> int | None:
    """How many of a label's rows may be routed elsewhere, by an exact binomial test. None if even 0 proves nothing."""
    promised = min(2 * (1 - target), 1)
    if bdtr(0, rows, promised) > RISK:
        return None
    losses = np.arange(math.floor(HEADROOM * promised * rows) + 1)
    return int(losses[bdtr(losses, rows, promised) <= GUARD_RISK].max(initial=0))


def _look_alike_probabilities(probabilities: np.ndarray, classes: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """For each label, a probability that only its likeliest few reach, of the rows that were given another label.

    They are ten for each of its own rows, or fewer where a long tail of labels would send most rows to review.
    """
    sizes = np.bincount(classes, minlength=probabilities.shape[1]).clip(min=1)
    ranked = np.sort(sizes)
    tail = ranked.cumsum()[ranked.searchsorted(sizes, side="right") - 1]
    counts = (sizes * np.minimum(LOOK_ALIKES_PER_ROW, LOOK_ALIKE_SHARE * len(classes) / tail)).astype(int)
    cuts = np.full(len(sizes), NO_GUARD)
    for label, count in enumerate(counts.tolist()):
        others = np.sort(probabilities[predicted != label, label])[::-1]
        if len(others):
            first_left_out = others[min(count, len(others) - 1)]
            cuts[label] = np.nextafter(first_left_out * (1 + 10**-DECIMALS), NO_GUARD)
    return cuts
