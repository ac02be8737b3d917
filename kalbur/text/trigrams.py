"""Character trigram models of folded, lower-case words: learned from a word list, or drawn from a keyboard's layout.

A model is a flat table of the log probability of each symbol after two others.
"""

from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np
import pyarrow as pa

from kalbur.text.casing import fold_composed
from kalbur.text.familiar import LETTERS
from kalbur.text.split_texts import joined

_SPACE = 0
_ACCENTED = 27  # any other Latin letter
_OTHER_SCRIPT = 28
_SYMBOLS = 29
_END_OF_LATIN = 0x250
_SYMBOL_OF = np.full(_END_OF_LATIN + 1, _ACCENTED, np.int32)
_SYMBOL_OF[[ord(letter) for letter in f" {ascii_lowercase}"]] = range(_ACCENTED)
_SYMBOL_OF[_END_OF_LATIN] = _OTHER_SCRIPT

_BACK_OFF = 2.0  # Witten-Bell's weight on the shorter context is 1; more suits a list of a few hundred words
_WORD_END = 0.15  # the chance that gibberish has a space next
_NEAR_KEY = 0.55
_HOME_ROW = 0.3
_ANY_KEY = 0.15
_RARE = 1e-4


class Trigrams:
    """The trigrams of some words, each of which ends in a space."""

    def __init__(self, words: pa.Array) -> None:
        symbols = _symbols(f"  {joined(words)} ")
        previous = symbols[1:-1]
        opens = previous == _SPACE
        earlier = np.where(opens, _SPACE, symbols[:-2])
        self.codes = ((earlier * _SYMBOLS + previous) * _SYMBOLS + symbols[2:]).astype(np.intp)
        word = opens.cumsum() - 1
        is_ending = np.arange(len(word)) - np.flatnonzero(opens)[word] >= LETTERS
        self._part = np.where(is_ending, word + len(words), word)
        self._words = len(words)

    def log_probabilities(self, model: np.ndarray) -> np.ndarray:
        """Return two rows: the log probability of each word's beginning, and that of the rest of it."""
        return np.bincount(self._part, model[self.codes], 2 * self._words).reshape(2, -1)


def learn(words: pa.Array) -> np.ndarray:
    """Fit a model to words, with Witten-Bell smoothing."""
    trigrams = np.bincount(Trigrams(words).codes, minlength=_SYMBOLS**3).reshape(_SYMBOLS, _SYMBOLS, _SYMBOLS)
    chances = np.full(_SYMBOLS, 1 / _SYMBOLS)
    for counts in (trigrams.sum(axis=(0, 1)), trigrams.sum(axis=0), trigrams):
        unseen = _BACK_OFF * np.count_nonzero(counts, axis=-1, keepdims=True).clip(1)
        chances = (counts + unseen * chances) / (counts.sum(axis=-1, keepdims=True) + unseen)
    return np.log(chances).ravel()


def random_letters() -> np.ndarray:
    """Make the model in which every letter, of any script, is as likely as another."""
    return _bigrams(np.ones((_SYMBOLS, _SYMBOLS)))


def other_script() -> np.ndarray:
    """Make the model of words that have no Latin letter."""
    moves = np.full((_SYMBOLS, _SYMBOLS), _RARE)
    moves[:, _OTHER_SCRIPT] = 1
    return _bigrams(moves)


def mashing(rows: Sequence[str]) -> np.ndarray:
    """Make the model of a hand that moves to nearby keys, and favours the middle one of a keyboard's three rows."""
    keys = _symbols(fold_composed("".join(rows)))
    row = np.repeat(range(len(rows)), [len(letters) for letters in rows])
    column = np.concatenate([np.arange(len(letters)) for letters in rows])
    near = np.exp(-2.0 * abs(row[:, None] - row) - 0.7 * abs(column[:, None] - column).clip(1))
    near /= near.sum(axis=1, keepdims=True)
    home = np.where(row == 1, 1 / len(rows[1]), 0)
    moves = np.full((_SYMBOLS, _SYMBOLS), _RARE)
    np.add.at(moves, (keys[:, None], keys), _NEAR_KEY * near + _HOME_ROW * home + _ANY_KEY / len(keys))
    np.add.at(moves[_SPACE], keys, home + 1 / len(keys))
    return _bigrams(moves)


def _bigrams(moves: np.ndarray) -> np.ndarray:
    """Make a model from the weight of each letter after each symbol."""
    chances = np.full((_SYMBOLS, _SYMBOLS), _WORD_END)
    chances[:, 1:] = (1 - _WORD_END) * moves[:, 1:] / moves[:, 1:].sum(axis=1, keepdims=True)
    return np.tile(np.log(chances).ravel(), _SYMBOLS)


def _symbols(text: str) -> np.ndarray:
    return _SYMBOL_OF.take(np.frombuffer(text.encode("utf-32-le"), np.uint32), mode="clip")
