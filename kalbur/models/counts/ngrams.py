"""Tokens and their n-grams, found without a Python loop over rows.

An n-gram is a 64-bit hash, which keeps the lookup vectorised and a stored vocabulary free of text.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

TOKEN = re.compile(r"\w+|[^\w\s]")
CHARACTER_NGRAMS = range(2, 6)
STEM_LETTERS = 4
STEM_GAPS = (1, 2, 3)
HASH_STEP = np.uint64(0x9E3779B97F4A7C15)


class Tokens(NamedTuple):
    """Texts as one flat run of tokens."""

    words: np.ndarray  # the distinct tokens
    word: np.ndarray  # for each token, its place in `words`
    row: np.ndarray  # for each token, its text
    rows: int

    def by_row(self) -> sparse.csr_matrix:
        """Rows x words, with one entry for each token. They stay in reading order, so no sum depends on the batch."""
        entries = np.ones(len(self.word), np.float32), self.word.copy(), self._starts()
        return sparse.csr_matrix(entries, shape=(self.rows, len(self.words)))

    def presence(self) -> sparse.csr_matrix:
        """Rows x words, with 1 where the row has the word."""
        counts = self.by_row()
        counts.sum_duplicates()
        return counts.sign()

    def among(self, vocabulary: pd.Index) -> "Tokens":
        """The tokens that are in the vocabulary, numbered by it."""
        word = vocabulary.get_indexer(self.words)[self.word]
        return Tokens(vocabulary.to_numpy(), word[word >= 0], self.row[word >= 0], self.rows)

    def lists(self) -> list[list[str]]:
        """Each row's tokens."""
        flat, starts = self.words[self.word].tolist(), self._starts().tolist()
        return [flat[start:stop] for start, stop in pairwise(starts)]

    def _starts(self) -> np.ndarray:
        return np.searchsorted(self.row, np.arange(self.rows + 1))


class Occurrences(NamedTuple):
    """Where each n-gram was seen: in which row or, if `in_words` is set, in which of the distinct words."""

    place: np.ndarray
    key: np.ndarray
    in_words: bool = False


def tokenize(texts: Sequence[str]) -> Tokens:
    """Split into words and single punctuation marks. The pattern runs once per distinct run of non-spaces."""
    runs = pc.utf8_split_whitespace(pa.array(texts, pa.large_string()))
    distinct = runs.flatten().dictionary_encode()
    pieces = pa.array([TOKEN.findall(run) for run in distinct.dictionary.to_pylist()], pa.large_list(pa.string()))
    words = pieces.flatten().dictionary_encode()
    tokens = pa.LargeListArray.from_arrays(pieces.offsets, words.indices).take(distinct.indices)
    row = pc.list_parent_indices(runs).take(pc.list_parent_indices(tokens))
    vocabulary = words.dictionary.to_numpy(zero_copy_only=False)
    return Tokens(vocabulary, tokens.flatten().to_numpy(), row.to_numpy().astype(np.int32), len(runs))


def plain_words(tokens: Tokens) -> Occurrences:
    """Words of two letters or more, as scikit-learn takes them."""
    kept = np.array([len(word) > 1 for word in tokens.words], bool)[tokens.word]
    return Occurrences(tokens.row[kept], _hashes(tokens.words)[tokens.word[kept]])


def words_and_pairs(tokens: Tokens) -> Occurrences:
    keys = _hashes(tokens.words)[tokens.word]
    return _joined([Occurrences(tokens.row, keys), _pairs(tokens.row, keys, 1)])


def stem_pairs(tokens: Tokens) -> Occurrences:
    """The first letters of two nearby words, so that "hiç memnun kalmadım" meets "hiç de memnun değilim"."""
    keys = _hashes(np.array([word[:STEM_LETTERS] for word in tokens.words], object))[tokens.word]
    return _joined([_pairs(tokens.row, keys, gap) for gap in STEM_GAPS])


def character_ngrams(tokens: Tokens) -> Occurrences:
    """The n-grams of each distinct word, with a space at each end of it."""
    padded = [f" {word} " for word in tokens.words]
    letters = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.uint64)
    owner = np.repeat(np.arange(len(padded), dtype=np.int32), [len(word) for word in padded])
    keys, found = letters, []
    for n in CHARACTER_NGRAMS:
        keys = keys[:-1] * HASH_STEP + letters[n - 1 :]
        inside = owner[: len(keys)] == owner[n - 1 :]
        found.append(Occurrences(owner[n - 1 :][inside], keys[inside]))
    return _joined(found)._replace(in_words=True)


def _hashes(words: np.ndarray) -> np.ndarray:
    return np.asarray(pd.util.hash_array(words, categorize=False))


def _pairs(row: np.ndarray, keys: np.ndarray, gap: int) -> Occurrences:
    paired = row[gap:] == row[:-gap]
    return Occurrences(row[gap:][paired], (keys[:-gap] * HASH_STEP + keys[gap:])[paired])


def _joined(parts: list[Occurrences]) -> Occurrences:
    return Occurrences(np.concatenate([part.place for part in parts]), np.concatenate([part.key for part in parts]))
