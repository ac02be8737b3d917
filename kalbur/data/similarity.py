"""Pairs of texts whose character n-gram TF-IDF vectors are close, found in near-linear time.

Weighted MinHash proposes a bounded number of pairs for each text, and the exact cosine judges them. So every
pair returned is a true one, and a few true ones are missed.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.preprocessing import normalize

_NGRAM_SIZES = (3, 4, 5)
_HASHES = 128
_BANDS, _BAND_WIDTH = 64, 3
_WINDOW = 3  # a text meets this many others in each bucket, however crowded the bucket is
_LEAST_AGREEMENT = 0.375  # texts at cosine 0.7 agree on about half of their hashes
_PAIRS_PER_TEXT = 8
_CHUNK_NGRAMS = 4_000_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class NgramVectors:
    """The TF-IDF vectors of texts, kept as (texts x words) times (words x n-grams) to save memory."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.words, vocabulary = _count(pc.split_pattern(pa.array(texts, pa.large_string()), " "))
        counts, self.names = _count(pa.array(map(_ngrams, vocabulary), pa.large_list(pa.large_string())))
        self.lengths = self.words @ counts.getnnz(axis=1)
        frequency = sum((self.words[chunk] @ counts).getnnz(axis=0) for chunk in _chunks(self.lengths))
        self.idf = (np.log((1 + len(texts)) / (1 + frequency)) + 1).astype(np.float32)
        self.ngrams = sparse.csr_matrix((self.idf[counts.indices], counts.indices, counts.indptr), counts.shape)

    def __getitem__(self, rows: np.ndarray) -> sparse.csr_matrix:
        return normalize(self.words[rows] @ self.ngrams, copy=False)


def similar_pairs(texts: Sequence[str], threshold: float) -> pd.DataFrame:
    """Positions `left` < `right`, and their `cosine`, for pairs of distinct texts at or above the threshold."""
    if len(texts) < 2:
        return pd.DataFrame({"left": [], "right": []}, dtype=int).assign(cosine=1.0)
    vectors = NgramVectors(texts)
    pairs = _candidates(_signatures(vectors))
    left, right = pairs["left"].to_numpy(), pairs["right"].to_numpy()
    cosine = np.zeros(len(pairs))
    for chunk in _chunks(vectors.lengths[left] + vectors.lengths[right]):
        cosine[chunk] = vectors[left[chunk]].multiply(vectors[right[chunk]]).sum(axis=1).A1
    return pairs.assign(cosine=cosine.clip(max=1))[cosine >= threshold].reset_index(drop=True)


def _ngrams(word: str) -> list[str]:
    padded = f" {word or '_'} "
    return [padded[start : start + n] for n in _NGRAM_SIZES for start in range(len(padded) - n + 1)]


def _count(lists: pa.Array) -> tuple[sparse.csr_matrix, list[str]]:
    """A (lists x distinct strings) matrix of counts, and those strings."""
    strings = lists.flatten().dictionary_encode()
    entries = np.ones(len(strings), np.float32), np.array(strings.indices), np.array(lists.offsets)
    return sparse.csr_matrix(entries, shape=(len(lists), len(strings.dictionary))), strings.dictionary.to_pylist()


def _chunks(sizes: np.ndarray) -> Iterator[slice]:
    """Runs of items that each hold a bounded number of n-grams."""
    _, starts = np.unique(np.cumsum(sizes, dtype=np.int64) // _CHUNK_NGRAMS, return_index=True)
    return (slice(start, stop) for start, stop in pairwise([*starts, len(sizes)]))


def _mix(values: np.ndarray) -> np.ndarray:
    for _ in range(2):
        values = (values ^ (values >> np.uint64(31))) * _MIXER
    return values


def _signatures(vectors: NgramVectors) -> np.ndarray:
    """For each text and hash, a 16-bit mark of the n-gram that wins a race in which rare n-grams run faster."""
    names = _mix(np.array([crc32(name.encode()) for name in vectors.names], np.uint64))
    signatures = np.empty((vectors.words.shape[0], _HASHES), np.uint16)
    steps = [(matrix.indices.astype(np.intp), matrix.indptr[:-1]) for matrix in (vectors.ngrams, vectors.words)]
    for number in range(_HASHES):
        uniform = ((_mix(names + np.uint64(number)) >> np.uint64(11)) + 0.5) / 2.0**53
        times = (-np.log(uniform) / vectors.idf**2).astype(np.float32)
        for members, starts in steps:
            times = np.minimum.reduceat(times[members], starts)
        signatures[:, number] = times.view(np.uint32).astype(np.uint16)
    return signatures


def _candidates(signatures: np.ndarray) -> pd.DataFrame:
    """Each text's most promising partners, from those that share a band of its signature."""
    random = np.random.default_rng(0)
    columns = np.ascontiguousarray(signatures.T)
    best = pd.DataFrame({"left": [], "right": [], "agreement": []}, dtype=int)
    found = []
    for _ in range(_BANDS):
        left, right = _bucket_mates(columns[random.choice(_HASHES, _BAND_WIDTH + 1, replace=False)])
        agreement = np.count_nonzero(signatures[left] == signatures[right], axis=1)
        pairs = pd.DataFrame({"left": left, "right": right, "agreement": agreement})
        found.append(pairs[agreement >= _LEAST_AGREEMENT * _HASHES])
        if sum(map(len, found)) > _PAIRS_PER_TEXT * len(signatures):
            best, found = _most_promising([best, *found]), []
    return _most_promising([best, *found])[["left", "right"]].sort_values(["left", "right"])


def _bucket_mates(band: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of texts that agree on the band. Its last hash only orders a bucket, so the closest come together."""
    keys = np.zeros(band.shape[1], np.uint64)
    for marks in band:
        keys = (keys << np.uint64(16)) | marks
    order = np.argsort(keys, kind="stable")
    buckets = keys[order] >> np.uint64(16)
    mates = [(np.flatnonzero(buckets[:-gap] == buckets[gap:]), gap) for gap in range(1, _WINDOW + 1)]
    one = order[np.concatenate([places for places, _ in mates])]
    other = order[np.concatenate([places + gap for places, gap in mates])]
    return np.minimum(one, other), np.maximum(one, other)


def _most_promising(batches: list[pd.DataFrame]) -> pd.DataFrame:
    """The pairs that are among the best few of either of their texts."""
    pairs = (
        pd.concat(batches).drop_duplicates(["left", "right"]).sort_values("agreement", ascending=False, kind="stable")
    )
    ends = pd.Series(pairs[["left", "right"]].to_numpy().ravel())
    ranks = ends.groupby(ends).cumcount().to_numpy().reshape(-1, 2)
    return pairs[ranks.min(axis=1) < _PAIRS_PER_TEXT]
