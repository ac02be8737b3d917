"""Words: their case, and counts of them that let work on characters be done once for each distinct word."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from kalbur.text import fold, lower
from kalbur.text.casing import capitalize

WORD = re.compile(r"(?<![^\s(\"])[^\W\d_]{3,}(?![^\s.,;:!?)\"])")  # not a placeholder, a tag or a stem before '


def text_key(text: str) -> str:
    """What twins share: the text in lower case, without Turkish letters, singly spaced."""
    return " ".join(fold(lower(text)).split())


def count_words(texts: Sequence[str]) -> tuple[sparse.csr_matrix, list[str]]:
    """A (texts x words) matrix of counts, and its words. Words are what lies between spaces."""
    split = pc.split_pattern(pa.array(texts, pa.large_string()), " ")
    words = split.flatten().dictionary_encode()
    counts = sparse.csr_matrix(
        (np.ones(len(words), np.float32), np.array(words.indices), np.array(split.offsets)),
        shape=(len(texts), len(words.dictionary)),
    )
    counts.sum_duplicates()
    return counts, words.dictionary.to_pylist()


def count_ngrams(words: Sequence[str]) -> tuple[sparse.csr_matrix, np.ndarray]:
    """A (words x n-grams) matrix of the character 3- to 5-grams in each space-padded word, and its n-grams."""
    vectorizer = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5), lowercase=False, dtype=np.float32)
    counts = vectorizer.fit_transform(word or "_" for word in words)
    return counts, vectorizer.get_feature_names_out()


def capitals(text: str) -> str:
    """Upper case, with i as İ and ı as I."""
    return text.replace("i", "İ").upper()


def in_case_of(model: str, word: str) -> str:
    """A lower-case word, written in capitals or with a capital if `model` is."""
    if model.isupper():
        return capitals(word)
    return capitalize(word) if model[:1].isupper() else word
