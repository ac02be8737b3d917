"""TF-IDF of words, word pairs and character n-grams.

Character n-grams depend only on the word, so their counts are (rows x words) times (words x n-grams).
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from kalbur.models.counts import ngrams
from kalbur.models.counts.ngrams import Occurrences, Tokens
from kalbur.models.counts.selection import largest
from kalbur.models.settings.counts import Scheme

MAX_FEATURES = 500_000  # in each family; the commonest stay
_CHUNK = 1 << 22  # entries that are worked on at a time, which bounds the size of temporary arrays


@dataclass(frozen=True)
class Family:
    """One kind of n-gram, weighted and scaled on its own."""

    find: Callable[[Tokens], Occurrences]
    length: float | None = 1.0  # of each row's vector; None leaves plain counts
    sublinear: bool = True


SCHEMES: Mapping[Scheme, tuple[Family, ...]] = {
    "counts": (Family(ngrams.plain_words, length=None),),
    "words": (Family(ngrams.plain_words, sublinear=False),),
    "pairs": (Family(ngrams.words_and_pairs),),
    "characters": (Family(ngrams.words_and_pairs), Family(ngrams.character_ngrams)),
    "all": (Family(ngrams.words_and_pairs, 0.8), Family(ngrams.stem_pairs, 0.7), Family(ngrams.character_ngrams)),
}


class _Vocabulary(NamedTuple):
    keys: pd.Index
    idf: np.ndarray


class TfidfFeatures:
    """Float32 features of prepared text. The default is sublinear TF-IDF of word 1-2-grams and character 2-5-grams."""

    def __init__(self, scheme: Scheme = "characters", limit: int = MAX_FEATURES) -> None:
        self._scheme, self._limit = scheme, limit
        self._vocabularies: list[_Vocabulary] = []

    @property
    def widths(self) -> list[int]:
        """How many columns each family has, from left to right."""
        return [len(vocabulary.keys) for vocabulary in self._vocabularies]

    def fit_transform(self, texts: Sequence[str]) -> sparse.csr_matrix:
        tokens = ngrams.tokenize(texts)
        learned = [_learn(family, tokens, self._limit) for family in SCHEMES[self._scheme]]
        self._vocabularies = [vocabulary for vocabulary, _ in learned]
        return sparse.hstack([block for _, block in learned], format="csr")

    def transform(self, texts: Sequence[str]) -> sparse.csr_matrix:
        tokens, blocks = ngrams.tokenize(texts), []
        for family, (keys, idf) in zip(SCHEMES[self._scheme], self._vocabularies, strict=True):
            seen = family.find(tokens)
            blocks.append(_weigh(family, _count(tokens, seen, keys.get_indexer(seen.key), len(keys)), idf))
        return sparse.hstack(blocks, format="csr")

    def save(self, folder: Path) -> None:
        keys, idf = (np.concatenate(part) for part in zip(*self._vocabularies, strict=True))
        np.savez(folder / "features.npz", scheme=self._scheme, widths=self.widths, keys=keys, idf=idf)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / "features.npz") as stored:
            features, cuts = cls(stored["scheme"].item()), np.cumsum(stored["widths"])[:-1]
            parts = zip(np.split(stored["keys"], cuts), np.split(stored["idf"], cuts), strict=True)
        features._vocabularies = [_Vocabulary(pd.Index(keys), idf) for keys, idf in parts]
        return features


def row_frequency(rows: sparse.csr_matrix) -> np.ndarray:
    """In how many rows each feature occurs."""
    frequency = np.zeros(rows.shape[1], np.int64)
    for part in _chunks(rows):
        frequency += np.bincount(rows.indices[part], minlength=rows.shape[1])
    return frequency


def inverse_frequency(frequency: np.ndarray, rows: int) -> np.ndarray:
    """Smoothed IDF, as scikit-learn has it."""
    return np.asarray(np.log((1 + rows) / (1 + frequency)) + 1, np.float32)


def has_features(rows: sparse.csr_matrix) -> np.ndarray:
    return np.asarray(np.diff(rows.indptr) > 0)


def _learn(family: Family, tokens: Tokens, limit: int) -> tuple[_Vocabulary, sparse.csr_matrix]:
    seen = family.find(tokens)
    column, keys = pd.factorize(seen.key)
    if len(keys) > limit:
        uses = np.bincount(tokens.word)[seen.place] if seen.in_words else None
        kept = largest(np.bincount(column, uses), limit)
        column, keys = pd.Index(kept).get_indexer(column), keys[kept]
    counts = _count(tokens, seen, column, len(keys))
    idf = inverse_frequency(row_frequency(counts), tokens.rows)
    return _Vocabulary(pd.Index(keys), idf), _weigh(family, counts, idf)


def _count(tokens: Tokens, seen: Occurrences, column: np.ndarray, width: int) -> sparse.csr_matrix:
    """Rows x features. An occurrence whose `column` is negative is not counted."""
    known = column >= 0
    entries = np.ones(known.sum(), np.float32), (seen.place[known], column[known])
    if seen.in_words:
        return tokens.by_row() @ sparse.csr_matrix(entries, shape=(len(tokens.words), width))
    return sparse.csr_matrix(entries, shape=(tokens.rows, width))


def _weigh(family: Family, counts: sparse.csr_matrix, idf: np.ndarray) -> sparse.csr_matrix:
    if family.length is None or not counts.nnz:
        return counts
    for part in _chunks(counts):
        frequency = 1 + np.log(counts.data[part]) if family.sublinear else counts.data[part]
        counts.data[part] = frequency * idf[counts.indices[part]]
    weighed = normalize(counts, copy=False)
    weighed.data *= family.length
    return weighed


def _chunks(rows: sparse.csr_matrix) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, rows.nnz, _CHUNK))
