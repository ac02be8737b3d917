"""The `ensemble` model: a weighted sum of the linear model's and a transformer's log-probabilities."""

import json
from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from kalbur.evaluation.calibration import fit_temperature
from kalbur.models.classifier import Classifier
from kalbur.models.estimator import Predictor, Scores
from kalbur.models.kinds.neural import MEMBERS
from kalbur.models.precise import in_full_precision

FILE = "mix.json"


class Ensemble(Predictor):
    """Each member prepares the text in its own way."""

    TUNED: ClassVar[tuple[str, ...]] = ("share", "temperature")

    members: list[Classifier]  # linear, then transformer
    share: float  # the transformer's weight, from 0 to 1
    temperature: float  # of the mix

    def join(self, members: Sequence[Classifier]) -> Self:
        self.members, self.device = list(members), members[-1].estimator.device
        return self

    def tune(self, linear: Scores, transformer: Scores, classes: np.ndarray) -> Scores:
        """Take the weights with the lowest log loss on these scores of the members, and return its own scores."""

        def loss(share: float) -> float:
            logits = self._weighted(linear, transformer, share)
            return float(log_losses(logits / fit_temperature(logits, classes), classes).mean())

        self.share = float(minimize_scalar(loss, bounds=(0, 1), method="bounded", options={"xatol": 0.01}).x)
        self.temperature = fit_temperature(self._weighted(linear, transformer, self.share), classes)
        return self.mix(linear, transformer)

    def mix(self, linear: Scores, transformer: Scores) -> Scores:
        logits = self._weighted(linear, transformer, self.share) / self.temperature
        return Scores(logits, linear.known | transformer.known)

    def scores(self, texts: Sequence[str]) -> Scores:
        return self.mix(*(member.scores(texts) for member in self.members))

    def in_full_precision(self) -> Self:
        return copy(self).join([in_full_precision(member) for member in self.members])

    def save(self, folder: Path) -> None:
        for member in self.members:
            member.save(folder / member.name)
        (folder / FILE).write_text(json.dumps({name: getattr(self, name) for name in self.TUNED}))

    def load(self, folder: Path, gpu: int | None) -> Self:
        tuned = json.loads((folder / FILE).read_text())
        vars(self).update({name: tuned[name] for name in self.TUNED})
        return self.join([Classifier.load(folder / name, gpu) for name in MEMBERS])

    def _weighted(self, linear: Scores, transformer: Scores, share: float) -> np.ndarray:
        first, second = self.members
        return (1 - share) / first.temperature * linear.logits + share / second.temperature * transformer.logits


def log_losses(logits: np.ndarray, classes: np.ndarray) -> np.ndarray:
    return np.asarray(-log_softmax(logits.astype(np.float64), axis=1)[np.arange(len(classes)), classes])
