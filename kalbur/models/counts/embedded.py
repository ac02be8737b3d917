"""`word2vec_xgboost` and `doc2vec_xgboost`: an embedding, SMOTE on the train rows, then XGBoost."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from imblearn.over_sampling import SMOTE

from kalbur.models.counts.boosting import Boosting
from kalbur.models.counts.embeddings import Embedding, Paragraphs, WordMeans
from kalbur.models.counts.learner import Rows
from kalbur.models.estimator import Estimator, Examples, Scores
from kalbur.models.settings.counts import EmbeddingSettings

SMOTE_NEIGHBOURS = 5


class _Embedded(Estimator):
    EMBEDDING: ClassVar[type[Embedding]]
    settings: EmbeddingSettings

    def __init__(self, settings: EmbeddingSettings, labels: list[str]) -> None:
        super().__init__(settings, labels)
        self.embedding, self.learner = self.EMBEDDING(settings), Boosting(settings, self.classes)

    def fit(self, train: Examples, validation: Examples) -> Self:
        self.embedding.fit([*train.unlabelled, *train.texts])
        self.learner.fit(oversample(self._rows(train), self.settings.smote, self.settings.seed), self._rows(validation))
        return self

    def _rows(self, examples: Examples) -> Rows:
        vectors, _ = self.embedding.transform(examples.texts)
        return Rows(vectors, examples.classes, examples.weights)

    def scores(self, texts: Sequence[str]) -> Scores:
        vectors, known = self.embedding.transform(texts)
        return Scores(self.learner.logits(vectors) if len(texts) else np.zeros((0, self.classes)), known)

    def save(self, folder: Path) -> None:
        self.embedding.save(folder)
        self.learner.save(folder)

    def load(self, folder: Path, gpu: int | None) -> Self:
        self.embedding.load(folder)
        self.learner.load(folder)
        return self


class Word2VecBoosting(_Embedded):
    EMBEDDING = WordMeans


class Doc2VecBoosting(_Embedded):
    EMBEDDING = Paragraphs


def oversample(rows: Rows, share: float, seed: int) -> Rows:
    """Fill each class up to a share of the largest one's rows.

    Its weight is raised to that share of the heaviest one's, and no further: weights that are balanced stay so.
    """
    sizes, totals = np.bincount(rows.classes), np.bincount(rows.classes, rows.weights)
    target = round(share * sizes.max())
    parts, mean_weights = [rows], totals / sizes.clip(min=1)
    for number in np.flatnonzero((sizes > 0) & (sizes < target)).tolist():
        made = _synthesize(rows, number, target, seed)
        parts.append(Rows(made, np.full(len(made), number), np.full(len(made), mean_weights[number])))
    values, classes, weights = (np.concatenate(column) for column in zip(*parts, strict=True))
    wanted = np.maximum(totals, target / sizes.max() * totals.max())
    return Rows(values, classes, weights * wanted[classes] / np.bincount(classes, weights)[classes])


def _synthesize(rows: Rows, number: int, target: int, seed: int) -> np.ndarray:
    """The new rows of one class. A class of one row has no neighbour to move towards, so that row is repeated."""
    own = rows.values[rows.classes == number]
    if len(own) == 1:
        return np.repeat(own, target - 1, axis=0)
    neighbours = min(SMOTE_NEIGHBOURS, len(own) - 1)
    smote = SMOTE(sampling_strategy={number: target}, k_neighbors=neighbours, random_state=seed)
    return np.asarray(smote.fit_resample(rows.values, rows.classes)[0][len(rows.classes) :])
