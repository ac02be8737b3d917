"""The `ensemble` model: a weighted sum of the linear model's and a transformer's log-probabilities."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from kalbur.evaluation.calibration import fit_temperature
from kalbur.evaluation.metrics import evaluate
from kalbur.models.candidate import Candidate, Options
from kalbur.models.classifier import Classifier
from kalbur.models.estimator import Estimator, Examples, Scores
from kalbur.models.kinds import ENSEMBLE_MEMBERS
from kalbur.models.training import DEFAULTS, Trained, finished, tested
from kalbur.text import Preparation


class Ensemble(Estimator):
    """Each member prepares the text in its own way."""

    members: list[Classifier]
    share: float  # the transformer's weight, from 0 to 1

    def fit(self, train: Examples, validation: Examples) -> Self:
        raise TypeError("An ensemble is made of two trained models: call `combine`.")

    def weigh(self, members: Sequence[Trained], classes: np.ndarray) -> Self:
        """Take the weights with the lowest log loss on the validation rows, as scored before any refit."""
        self.members = [member.classifier for member in members]
        self.device = self.members[-1].estimator.device

        def loss(share: float) -> float:
            logits = self.mix([member.validation for member in members], share).logits
            return -float(
                log_softmax(logits / fit_temperature(logits, classes), axis=1)[np.arange(len(classes)), classes].mean()
            )

        self.share = float(minimize_scalar(loss, bounds=(0, 1), method="bounded", options={"xatol": 0.01}).x)
        return self

    def mix(self, scores: Sequence[Scores], share: float) -> Scores:
        linear, transformer = (
            part.logits / member.temperature for part, member in zip(scores, self.members, strict=True)
        )
        return Scores((1 - share) * linear + share * transformer, scores[0].known | scores[1].known)

    def scores(self, texts: Sequence[str]) -> Scores:
        return self.mix([member.scores(texts) for member in self.members], self.share)

    def save(self, folder: Path) -> None:
        for member in self.members:
            member.save(folder / member.name)
        (folder / "weights.json").write_text(json.dumps({"transformer": self.share}))

    def load(self, folder: Path, gpu: int | None) -> Self:
        self.members = [Classifier.load(folder / name, gpu) for name in ENSEMBLE_MEMBERS]
        self.share = json.loads((folder / "weights.json").read_text())["transformer"]
        self.device = self.members[-1].estimator.device
        return self


def combine(linear: Trained, transformer: Trained, rows: pd.DataFrame, options: Options = DEFAULTS) -> Trained:
    """The ensemble of two finished models. Its training time includes theirs."""
    started, labels, members = time.perf_counter(), linear.classifier.labels, [linear, transformer]
    candidate, truth = Candidate.of("ensemble"), rows.label[rows.split == "validation"]
    ensemble = Ensemble(candidate.settings, labels).weigh(members, pd.Index(labels).get_indexer(truth))
    classifier = Classifier("ensemble", labels, Preparation(candidate.preparation), ensemble)
    scores = ensemble.mix([member.validation for member in members], ensemble.share)
    seconds = sum(member.train_seconds for member in members) + time.perf_counter() - started
    evaluations = {"validation": evaluate(truth, classifier.decide(scores).label)}
    return tested(finished(Trained(candidate, classifier, scores, evaluations, seconds), rows, options), rows)
