"""Each row's strongest words for its label, cheaply enough for every row of a night.

A linear model gives exact contributions, and so does the linear member of an ensemble or a cascade. Any other model
scores each distinct word alone, once.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kalbur.explain.exact import contributions, linear_part
from kalbur.models.classifier import Classifier
from kalbur.models.precise import in_full_precision
from kalbur.text.batches import matches, split
from kalbur.text.split_texts import SplitTexts

MAX_WORDS = 256  # of a row, that are scored alone
MAX_CACHED = 200_000  # words
MAX_CACHED_LOGITS = 10_000_000
_MAX_LETTERS = 64
EDGE_MARKS = ".,;:!?…\"'“”‘’()"
_ONLY_PAUSES = "^[.,;:…\"'“”‘’()-]$|^[.,…-]*$"  # but not :) or !!!


def strongest_words(classifier: Classifier, cleaned: list[str], classes: np.ndarray, count: int) -> list[list[str]]:
    """As they were typed, less the punctuation around them. A word that is repeated has the sum of its weights."""
    words = _trimmed(split(cleaned))
    if linear := linear_part(classifier):
        weights = contributions(linear, linear.preparation.by_chunk(cleaned), classes)
    else:
        weights = _alone(classifier, words, classes)
    weights[matches(words.distinct, _ONLY_PAUSES)[words.chunk]] = 0
    return _largest(words, weights, count).lists()


def _trimmed(chunks: SplitTexts) -> SplitTexts:
    trimmed = pc.utf8_trim(chunks.distinct, EDGE_MARKS)
    words = pc.if_else(pc.greater(pc.utf8_length(trimmed), 1), trimmed, chunks.distinct)
    words = pc.utf8_slice_codeunits(words, 0, _MAX_LETTERS).dictionary_encode()
    return replace(chunks, distinct=words.dictionary, chunk=words.indices.to_numpy()[chunks.chunk])


def _largest(words: SplitTexts, weights: np.ndarray, count: int) -> SplitTexts:
    """Of equal weights, the earlier word wins."""
    width = max(1, len(words.distinct))
    entry, pairs = pd.factorize(words.row * width + words.chunk)
    totals = np.bincount(entry, weights).astype(np.float32)
    (row, word), totals = np.divmod(pairs[totals > 0], width), totals[totals > 0]
    order = np.argsort((row << 32) - totals.view(np.int32), kind="stable")  # positive floats sort as their bits do
    kept = np.arange(len(row)) - row.searchsorted(np.arange(len(words)))[row] < count
    return replace(words, chunk=word[order[kept]], starts=row[kept].searchsorted(np.arange(len(words) + 1)))


def _alone(classifier: Classifier, words: SplitTexts, classes: np.ndarray) -> np.ndarray:
    weights = np.zeros(len(words.chunk))
    read = np.flatnonzero(np.arange(len(weights)) - words.spread(words.starts[:-1]) < MAX_WORDS)
    if len(read):
        word, needed = pd.factorize(words.chunk[read])
        leanings = _leanings(classifier, words.distinct.take(needed))
        weights[read] = leanings[word, words.spread(classes)[read]]
    return weights


def _leanings(classifier: Classifier, words: pa.Array) -> np.ndarray:
    """Words x labels: how much more a text of that one word favours the label than an empty text does."""
    cache, wanted = classifier.word_logits, ["", *words.to_pylist()]
    if new := [word for word in wanted if word not in cache]:
        logits = in_full_precision(classifier).scores(new).logits
        cache.update(zip(new, logits - logits.mean(axis=1, keepdims=True), strict=True))
    found = np.array([cache[word] for word in wanted])
    if len(cache) > min(MAX_CACHED, MAX_CACHED_LOGITS // len(classifier.labels)):
        cache.clear()
    return np.asarray(found[1:] - found[0])
