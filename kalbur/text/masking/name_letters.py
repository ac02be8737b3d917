"""How much a word is spelt like a foreign name, and how little like a Turkish word."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from kalbur.text.masking.scan import KEY_LETTERS
from kalbur.text.word_lists import read_list

if TYPE_CHECKING:
    import numpy as np

UNIT = 0.1  # the log-odds that a weight of 1 stands for
_EDGE = "_"
_THREE_LETTERS = 0x1F1F1F  # five bits tell a letter


def triples(word: str) -> list[str]:
    """Each run of three letters in a plain word, with its edges marked."""
    marked = f"{_EDGE}{word}{_EDGE}"
    return [marked[start : start + 3] for start in range(len(word))]


def name_odds(word: str) -> float:
    """The log-odds that a plain word is a foreign name and no Turkish word, by its letters alone."""
    weights = _weights()
    return UNIT * sum(weights.get(triple, 0) for triple in triples(word))


class LetterTables:
    """The weights in arrays, for all the words of a scan at once."""

    def __init__(self) -> None:
        import numpy as np

        self._anywhere = np.zeros(_THREE_LETTERS + 1, np.int8)
        self._anywhere[_codes(triple.replace(_EDGE, "\0") for triple in _weights())] = list(_weights().values())
        letters = np.arange(1, 27)
        codes = (letters[:, None, None] | letters[:, None] << 8 | letters << 16).ravel()
        self._at_the_end = np.zeros(_THREE_LETTERS + 1, np.int8)
        self._at_the_end[codes] = self._anywhere[codes] + self._anywhere[codes >> 8]

    def raise_endings(self, endings: Iterable[str], least: int) -> None:
        """Give each of these endings at least this weight."""
        codes = _codes(ending[-3:] for ending in endings)
        self._at_the_end[codes] = self._at_the_end[codes].clip(min=least)

    def ending_weights(self, ending_keys: np.ndarray) -> np.ndarray:
        """The weight of each word's last three letters, from a scan's keys of its last four."""
        last_three = ending_keys >> 8
        last_three &= _THREE_LETTERS
        return self._at_the_end.take(last_three.view("i8"))

    def key_weights(self, keys: np.ndarray, endings: np.ndarray) -> np.ndarray:
        """The weight of each word's key, and of its ending where the key is full."""
        is_full = keys >> 8 * (KEY_LETTERS - 1) > 0
        weights = (endings * is_full).astype("i2")
        for run in (keys << 8, *(keys >> 8 * start for start in range(KEY_LETTERS - 2))):
            weights += self._anywhere.take((run & _THREE_LETTERS).view("i8"))
        return weights


def _codes(runs: Iterable[str]) -> np.ndarray:
    import numpy as np

    return np.array(list(runs), "S4").view("<u4") & _THREE_LETTERS


@cache
def _weights() -> dict[str, int]:
    return {entry[:3]: int(entry[3:]) for entry in read_list("names/letter_weights.txt").split()}
