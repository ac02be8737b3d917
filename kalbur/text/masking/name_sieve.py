"""Sort every word of a batch by two table look-ups, so that the rules for names read only a few."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from kalbur.text.masking.lexicon import SURNAME_ENDINGS, lexicon
from kalbur.text.masking.name_letters import LetterTables
from kalbur.text.masking.name_words import LINKS
from kalbur.text.masking.scan import KEY_LETTERS, Listed, Scan, WordLists

if TYPE_CHECKING:
    import numpy as np

FOREIGN_ENDING = 10  # in the unit of the letters' weights

# The kinds of word. Those up to NAME_AND_WORD can be part of a name, and those from NAME to LINK are in some list.
UNLISTED, NAME, NAME_AND_WORD, CUE, LINK, ORDINARY = range(6)
_SLOT_BITS = 22
_KEYS_AT_ONCE = 16_000
_SCRAMBLE = 0xD6E8FEB86659FD93


class Sieve:
    """The tables, made once. They go by a hash, so that one unlisted word in a hundred is taken for a listed one."""

    def __init__(self, lists: Mapping[str, Collection[str]]) -> None:
        import numpy as np

        known = lexicon()
        names = known.first_names | known.surnames
        self.lists = WordLists(lists)
        self.surname_endings = WordLists({"surnames": SURNAME_ENDINGS})
        self.letters = LetterTables()
        self.letters.raise_endings(SURNAME_ENDINGS, FOREIGN_ENDING)
        self._kinds = np.zeros(2**_SLOT_BITS, np.uint8)
        self._add(ORDINARY, known.stems | known.things)
        self._add(CUE, [word for words in lists.values() for word in words])
        self._add(NAME_AND_WORD, known.first_names | (known.surnames - known.stems))
        self._add(NAME, names - known.ambiguous - known.things)
        self._add(LINK, LINKS)

    def kinds_of(self, keys: np.ndarray) -> np.ndarray:
        """The kind of each word."""
        return self._kinds.take(_slots(keys))

    def _add(self, kind: int, words: Iterable[str]) -> None:
        import numpy as np

        self._kinds[_slots(np.array(list(words), f"S{KEY_LETTERS}").view("<u8"))] = kind


class Sifted:
    """The words of a scan, with the kind of each and the weight of its ending."""

    def __init__(self, scan: Scan, sieve: Sieve) -> None:
        self.scan = scan
        self.sieve = sieve
        self._ending_keys = scan.ending_keys
        self.kinds = _in_steps(sieve.kinds_of, scan.keys)
        self.endings = _in_steps(sieve.letters.ending_weights, self._ending_keys)
        self.in_some_list = (self.kinds - NAME <= LINK - NAME).nonzero()[0]  # UNLISTED wraps round
        self.with_a_foreign_ending = (self.endings >= FOREIGN_ENDING).nonzero()[0]

    def listed(self) -> Listed:
        """Which words are in which of the sieve's lists."""
        listed = self.sieve.lists.look_up(self.scan.keys[self.in_some_list])
        return replace(listed, words=self.in_some_list[listed.words])

    def with_a_surname_ending(self) -> np.ndarray:
        """The words that end in -oğlu, -enko or the like."""
        words = self.with_a_foreign_ending
        return words[self.sieve.surname_endings.look_up(self._ending_keys[words]).words]


def _in_steps(look_up: Callable[[np.ndarray], np.ndarray], keys: np.ndarray) -> np.ndarray:
    """Look all the keys up, in steps that stay in the processor's cache."""
    import numpy as np

    firsts = range(0, len(keys) + 1, _KEYS_AT_ONCE)
    return np.concatenate([look_up(keys[first : first + _KEYS_AT_ONCE]) for first in firsts])


def _slots(keys: np.ndarray) -> np.ndarray:
    slots = keys * _SCRAMBLE
    slots >>= 64 - _SLOT_BITS
    return slots.view("i8")
