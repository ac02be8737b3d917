"""The terms of a lexicon: folded lemmas, marked where they are negated."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kalbur.models.counts.tokens import Tokens, tokenize
from kalbur.text import fold, lower
from kalbur.text.batches import Memo, to_arrow
from kalbur.text.lemmas import NEGATION, feature

NOT = fold(NEGATION)
# Each negates the word before it: güzel değil, sorun yok, tavsiye etmem, memnun kalmadım.
NEGATORS = ("degil", "yok", *(verb + NOT for verb in ("et", "ol", "kal", "bul", "gel", "yap", "yasa")))
PARTICLES = ("de", "da", "bile", "falan", "filan", "hic", "pek")  # may stand in between: güzel de değil


def term(word: str) -> str:
    """The same for a word as it was typed and as the `full` preparation leaves it."""
    word = lower(word)
    for _ in range(2):  # a lemma's own lemma may differ from it
        word = word if word.endswith(NEGATION) else feature(word)
    return fold(word)


_TERMS = Memo(term)


def terms(texts: Sequence[str]) -> Tokens:
    """Each text's terms. A negator is used up by the word that it negates, and two negations cancel out."""
    return terms_and_ends(texts)[0]


def terms_and_ends(texts: Sequence[str]) -> tuple[Tokens, np.ndarray]:
    """The terms, and the chunk that each ends in: its negator's, or else its own."""
    tokens = tokenize(texts)
    names = pd.Series([_TERMS[word] for word in tokens.strings], dtype=object)
    tokens = tokens.where(~names.isin(PARTICLES).to_numpy()[tokens.word])
    word, row = tokens.word, tokens.row
    is_negator = names.isin(NEGATORS).to_numpy()[word]
    is_word = np.array([name[0].isalnum() for name in names], bool)[word]
    negated = np.zeros(len(word), bool)
    negated[:-1] = is_negator[1:] & (row[1:] == row[:-1]) & is_word[:-1] & ~is_negator[:-1]
    numbers, vocabulary = pd.factorize(np.array([*names, *map(_opposite, names)], object))
    left, ends = ~np.roll(negated, 1), tokens.chunk[np.arange(len(word)) + negated]
    marked = tokens._replace(words=to_arrow(vocabulary), word=numbers[word + len(names) * negated])
    return marked.where(left), ends[left]


def _opposite(name: str) -> str:
    return name.removesuffix(NOT) if name.endswith(NOT) else name + NOT
