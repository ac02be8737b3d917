"""The `linear` model: TF-IDF, each feature scaled by how much it tells, and one linear SVM per class."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from kalbur.models.estimator import Estimator, Examples, Scores
from kalbur.models.features import TfidfFeatures
from kalbur.models.settings.counts import LinearSettings

# The first of each is the default. It did best on average in cross-validation on the train rows of six public sets.
C_CHOICES = (0.4, 1.0)
NAIVE_BAYES_CHOICES = (0.5, 0.0, 1.0)


class Linear(Estimator):
    settings: LinearSettings

    def fit(self, train: Examples, validation: Examples) -> Self:
        self.features = TfidfFeatures()
        rows = self.features.fit_transform(train.texts)
        held_back = self.features.transform(validation.texts)
        variants = [
            LinearSettings(c=c, naive_bayes=power)
            for c, power in product(
                C_CHOICES if self.settings.c is None else [self.settings.c],
                NAIVE_BAYES_CHOICES if self.settings.naive_bayes is None else [self.settings.naive_bayes],
            )
        ]
        fits = [self._solve(rows, train.classes, variant) for variant in variants]
        right = np.array([(held_back @ weights + bias).argmax(axis=1) == validation.classes for weights, bias in fits])
        best = _clear_winner(right)
        self.settings, (self.weights, self.bias) = variants[best], fits[best]
        return self

    def _solve(self, rows: sparse.csr_matrix, classes: np.ndarray, variant: LinearSettings) -> tuple[np.ndarray, ...]:
        weights, bias = np.zeros((rows.shape[1], self.classes), np.float32), np.zeros(self.classes, np.float32)
        for number in range(1 if self.classes == 2 else self.classes):
            weights[:, number], bias[number] = _one_against_rest(rows, classes == number, variant)
        if self.classes == 2:
            weights[:, 1], bias[1] = -weights[:, 0], -bias[0]
        return weights, bias

    def scores(self, texts: Sequence[str]) -> Scores:
        rows = self.features.transform(texts)
        return Scores(rows @ self.weights + self.bias, np.diff(rows.indptr) > 0)

    def save(self, folder: Path) -> None:
        self.features.save(folder)
        np.savez(folder / "linear.npz", weights=self.weights, bias=self.bias)

    def load(self, folder: Path, gpu: int | None) -> Self:
        self.features = TfidfFeatures.load(folder)
        with np.load(folder / "linear.npz") as stored:
            self.weights, self.bias = stored["weights"], stored["bias"]
        return self


def _clear_winner(right: np.ndarray) -> int:
    """The variant (a row of `right`) to use: the first, unless another beats it by over one standard error."""
    gain, disputed = right.sum(axis=1) - right[0].sum(), (right != right[0]).sum(axis=1)
    return int(np.argmax(gain - np.sqrt(disputed)))


def _one_against_rest(rows: sparse.csr_matrix, member: np.ndarray, variant: LinearSettings) -> tuple[np.ndarray, float]:
    if member.all() or not member.any() or not rows.nnz:
        return np.zeros(rows.shape[1]), 2 * member.mean() - 1
    scale = _log_count_ratios(rows, member) ** variant.naive_bayes
    scaled = rows.data * scale[rows.indices]
    unit = np.linalg.norm(rows.data) / (np.linalg.norm(scaled) or 1)  # rows keep their size, so C keeps its meaning
    matrix = sparse.csr_matrix((scaled * unit, rows.indices, rows.indptr), rows.shape)
    svm = LinearSVC(C=variant.c, dual=True, tol=0.1, random_state=0).fit(matrix, member)
    return svm.coef_[0] * scale * unit, svm.intercept_[0]


def _log_count_ratios(rows: sparse.csr_matrix, member: np.ndarray) -> np.ndarray:
    """How unevenly each feature is spread between the class and the rest."""
    inside = np.bincount(rows[member].indices, minlength=rows.shape[1])
    outside = np.bincount(rows.indices, minlength=rows.shape[1]) - inside
    return np.abs(np.log((inside + 1) / (inside + 1).sum()) - np.log((outside + 1) / (outside + 1).sum()))
