"""The `linear` model: TF-IDF and one linear SVM per class, in the variant that cross-validation favours."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from kalbur.models.counts.features import TfidfFeatures
from kalbur.models.counts.planes import Planes
from kalbur.models.counts.selection import largest
from kalbur.models.counts.svm import Problem, Variant, plane_count
from kalbur.models.estimator import Estimator, Examples, Scores
from kalbur.models.settings.counts import LinearSettings
from kalbur.text.split_texts import SplitTexts

# The first of each is the default. It did best on average in cross-validation on the train rows of six public sets.
C_CHOICES = (0.4, 1.0)
NAIVE_BAYES_CHOICES = (0.5, 0.0, 1.0)
TRIAL_FOLDS = 3
TRIAL_CLASSES = 20  # variants are tried on the commonest classes only
TRIAL_SIZE = 50_000  # and on a sample of this many rows times classes


class Linear(Estimator):
    settings: LinearSettings

    def fit(self, train: Examples, validation: Examples) -> Self:
        self.features = TfidfFeatures("all")
        rows = self.features.fit_transform(train.texts)
        problem = Problem(rows, train.classes, train.weights, words=self.features.widths[0])
        variant = _choose(self.settings, problem, train.texts)
        self.settings = self.settings.model_copy(update=variant._asdict())
        self.planes = problem.solve(self.classes, variant)
        return self

    def scores(self, texts: Sequence[str]) -> Scores:
        products, known = self.features.products(texts, self.planes)
        return Scores(self.planes.finish(products), known)

    def contributions(self, texts: SplitTexts, classes: np.ndarray) -> np.ndarray:
        return self.features.contributions(texts, self.planes, classes)

    def save(self, folder: Path) -> None:
        self.features.save(folder)
        sparse.save_npz(folder / "weights.npz", sparse.csc_matrix(self.planes.weights), compressed=False)
        np.savez(folder / "bias.npz", bias=self.planes.bias)

    def load(self, folder: Path, gpu: int | None) -> Self:
        self.features = TfidfFeatures.load(folder)
        weights = sparse.load_npz(folder / "weights.npz")
        weights.check_format()  # an index out of range would make compiled code write outside its arrays
        with np.load(folder / "bias.npz") as stored:
            self.planes = Planes(weights.tocsr(), stored["bias"])
        return self


def _choose(settings: LinearSettings, problem: Problem, texts: list[str]) -> Variant:
    """Fill in what the settings leave open: first the power, then C."""
    powers = NAIVE_BAYES_CHOICES if settings.naive_bayes is None else (settings.naive_bayes,)
    cs = C_CHOICES if settings.c is None else (settings.c,)
    draw = pd.util.hash_array(np.array(texts, object))  # so that equal texts share a fold
    sample = _trial_rows(problem.classes, draw)
    credit = cache(lambda variant: _cross_validate(problem.part(sample), draw[sample] % TRIAL_FOLDS, variant))
    best = _clear_winner([Variant(cs[0], power) for power in powers], credit)
    if len(sample) < len(texts):  # the best C falls as rows are added, so a sample would mislead
        return best
    return _clear_winner([best._replace(c=c) for c in cs], credit)


def _trial_rows(classes: np.ndarray, draw: np.ndarray) -> np.ndarray:
    common = largest(np.bincount(classes), TRIAL_CLASSES)
    rows = np.flatnonzero(np.isin(classes, common))
    return np.asarray(rows[largest(draw[rows], TRIAL_SIZE // plane_count(len(common)))])


def _cross_validate(problem: Problem, fold: np.ndarray, variant: Variant) -> np.ndarray:
    """For each row, its weight if the variant gets it right out of fold, and otherwise 0."""
    present, problem.classes = np.unique(problem.classes, return_inverse=True)
    predicted = np.zeros(len(fold), int)
    for number in np.unique(fold):
        out = fold == number
        predicted[out] = problem.part(~out).solve(len(present), variant).logits(problem.rows[out]).argmax(axis=1)
    return np.asarray(problem.weights * (predicted == problem.classes))


def _clear_winner(variants: list[Variant], credit: Callable[[Variant], np.ndarray]) -> Variant:
    """The first variant, unless another beats it by over one standard error."""
    if len(variants) == 1:
        return variants[0]
    gains = np.array([credit(variant) - credit(variants[0]) for variant in variants])
    return variants[int(np.argmax(gains.sum(axis=1) - np.linalg.norm(gains, axis=1)))]
