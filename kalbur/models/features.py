"""TF-IDF of words, word pairs and character n-grams, without a Python loop over rows.

Character n-grams depend only on the word, so their counts are (rows x words) times (words x n-grams).
Features are 64-bit hashes, which keeps the lookup vectorised and the stored vocabulary free of text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.preprocessing import normalize

TOKEN = re.compile(r"\w+|[^\w\s]")
CHARACTER_NGRAMS = range(2, 6)
MAX_FEATURES = 500_000  # for words and for characters each; the commonest stay
HASH_STEP = np.uint64(0x9E3779B97F4A7C15)


class Tokens(NamedTuple):
    """Texts as one flat run of tokens."""

    words: np.ndarray  # the distinct tokens
    word: np.ndarray  # for each token, its place in `words`
    row: np.ndarray  # for each token, its text
    rows: int


class Occurrences(NamedTuple):
    """Where each feature was seen."""

    row: np.ndarray
    key: np.ndarray
    rows: int


def tokenize(texts: Sequence[str]) -> Tokens:
    """Split into words and single punctuation marks. The pattern runs once per distinct run of non-spaces."""
    runs = pc.utf8_split_whitespace(pa.array(texts, pa.large_string()))
    distinct = runs.flatten().dictionary_encode()
    pieces = pa.array([TOKEN.findall(run) for run in distinct.dictionary.to_pylist()], pa.large_list(pa.string()))
    words = pieces.flatten().dictionary_encode()
    tokens = pa.LargeListArray.from_arrays(pieces.offsets, words.indices).take(distinct.indices)
    row = pc.list_parent_indices(runs).take(pc.list_parent_indices(tokens))
    vocabulary = words.dictionary.to_numpy(zero_copy_only=False)
    return Tokens(vocabulary, tokens.flatten().to_numpy(), row.to_numpy(), len(runs))


def _words_and_pairs(tokens: Tokens) -> Occurrences:
    keys = pd.util.hash_array(tokens.words, categorize=False)[tokens.word]
    paired = tokens.row[1:] == tokens.row[:-1]
    pairs = (keys[:-1] * HASH_STEP + keys[1:])[paired]
    return Occurrences(np.concatenate([tokens.row, tokens.row[1:][paired]]), np.concatenate([keys, pairs]), tokens.rows)


def _character_ngrams(words: np.ndarray) -> Occurrences:
    """The n-grams of each word, with a space at each end of it."""
    padded = [f" {word} " for word in words]
    letters = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.uint64)
    owner = np.repeat(np.arange(len(padded)), [len(word) for word in padded])
    keys, found_keys, found_owners = letters, [], []
    for n in CHARACTER_NGRAMS:
        keys = keys[:-1] * HASH_STEP + letters[n - 1 :]
        inside = owner[: len(keys)] == owner[n - 1 :]
        found_keys.append(keys[inside])
        found_owners.append(owner[n - 1 :][inside])
    return Occurrences(np.concatenate(found_owners), np.concatenate(found_keys), len(padded))


def _matrix(row: np.ndarray, column: np.ndarray, shape: tuple[int, int]) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(row), np.float32), (row, column)), shape=shape)


def _count(seen: Occurrences, keys: pd.Index) -> sparse.csr_matrix:
    column = keys.get_indexer(seen.key)
    known = column >= 0
    return _matrix(seen.row[known], column[known], (seen.rows, len(keys)))


@dataclass
class _Block:
    """One family of features, weighted and scaled to unit length on its own."""

    keys: pd.Index
    idf: np.ndarray

    def weigh(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        counts.data = (1 + np.log(counts.data)) * self.idf[counts.indices]
        return normalize(counts, copy=False) if counts.nnz else counts


def _learn(keys: pd.Index, counts: sparse.csr_matrix) -> tuple[_Block, sparse.csr_matrix]:
    frequency = np.bincount(counts.indices, minlength=len(keys))
    if len(keys) > MAX_FEATURES:
        kept = np.sort(np.argsort(-frequency, kind="stable")[:MAX_FEATURES])
        keys, frequency, counts = keys[kept], frequency[kept], counts[:, kept]
    block = _Block(keys, (np.log((1 + counts.shape[0]) / (1 + frequency)) + 1).astype(np.float32))
    return block, block.weigh(counts)


class TfidfFeatures:
    """Sublinear TF-IDF of word 1-2-grams beside character 2-5-grams, for text that is already prepared."""

    words: _Block
    characters: _Block

    def fit_transform(self, texts: Sequence[str]) -> sparse.csr_matrix:
        words, characters, in_rows = _occurrences(texts)
        word_keys, character_keys = pd.Index(pd.unique(words.key)), pd.Index(pd.unique(characters.key))
        self.words, left = _learn(word_keys, _count(words, word_keys))
        self.characters, right = _learn(character_keys, in_rows @ _count(characters, character_keys))
        return sparse.hstack([left, right], format="csr")

    def transform(self, texts: Sequence[str]) -> sparse.csr_matrix:
        words, characters, in_rows = _occurrences(texts)
        left = self.words.weigh(_count(words, self.words.keys))
        right = self.characters.weigh(in_rows @ _count(characters, self.characters.keys))
        return sparse.hstack([left, right], format="csr")

    def save(self, folder: Path) -> None:
        for name, block in (("words", self.words), ("characters", self.characters)):
            np.savez(folder / f"{name}.npz", keys=block.keys.to_numpy(), idf=block.idf)

    @classmethod
    def load(cls, folder: Path) -> Self:
        features = cls()
        for name in ("words", "characters"):
            with np.load(folder / f"{name}.npz") as stored:
                setattr(features, name, _Block(pd.Index(stored["keys"]), stored["idf"]))
        return features


def _occurrences(texts: Sequence[str]) -> tuple[Occurrences, Occurrences, sparse.csr_matrix]:
    """Words and pairs by row, character n-grams by word, and the count of each word in each row."""
    tokens = tokenize(texts)
    in_rows = _matrix(tokens.row, tokens.word, (tokens.rows, len(tokens.words)))
    return _words_and_pairs(tokens), _character_ngrams(tokens.words), in_rows
