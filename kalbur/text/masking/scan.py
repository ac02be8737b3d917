"""All the words of a batch in arrays, so that Python runs only at the few that a rule starts from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from kalbur.text.masking.plain import Row, plain_characters
from kalbur.text.masking.spans import Span

if TYPE_CHECKING:
    import numpy as np

KEY_LETTERS = 8  # a word's key is its first letters, read as one integer
STEM_LETTERS = 4
_LOWER_CASE = 0x20  # the bit that lowers an ASCII letter
_SCAN_CHARACTERS = 2_000_000
_KEYS_AT_ONCE = 16_000
_TEXTS_AT_ONCE = 200
_CHARACTERS_AT_ONCE = 50_000
_SLOT_BITS = 18
_SHARED = -1  # in a slot that several keys have
_SCRAMBLE = 0x9E3779B97F4A7C15  # Fibonacci hashing

Finder = Callable[[Row, int], Iterable[Span]]  # given a text, and where a word starts in it


class WordLists:
    """Named lists of plain words, which are told apart by their first `letters` letters."""

    def __init__(self, lists: Mapping[str, Iterable[str]], letters: int = KEY_LETTERS) -> None:
        import numpy as np

        self._bits = {name: 1 << place for place, name in enumerate(lists)}
        lists_by_word = defaultdict[str, int](int)
        for name, words in lists.items():
            for word in words:
                lists_by_word[word[:letters]] |= self._bits[name]
        keys = np.array(list(lists_by_word), f"S{KEY_LETTERS}").view("<u8")
        order = keys.argsort()
        self._keys = keys[order]
        self._lists = np.array(list(lists_by_word.values()), np.uint32)[order]
        self._kept_bits = _key_bits()[letters]
        slots = _slots(self._keys.copy())
        self._is_taken = np.zeros(2**_SLOT_BITS, bool)
        self._is_taken[slots] = True
        self._entries = np.zeros(2**_SLOT_BITS, np.int32)
        self._entries[slots] = np.where(np.bincount(slots)[slots] == 1, np.arange(len(slots)), _SHARED)

    def look_up(self, keys: np.ndarray) -> Listed:
        """Which words are in which list. A hash table first rules out most."""
        import numpy as np

        parts = (keys[first : first + _KEYS_AT_ONCE] for first in range(0, len(keys) + 1, _KEYS_AT_ONCE))
        likely = np.concatenate([self._is_taken.take(_slots(part & self._kept_bits)) for part in parts]).nonzero()[0]
        keys = keys[likely] & self._kept_bits
        entries = self._entries.take(_slots(keys.copy()))
        shared = (entries == _SHARED).nonzero()[0]
        entries[shared] = self._keys.searchsorted(keys[shared], "right") - 1
        is_listed = self._keys[entries] == keys
        return Listed(likely[is_listed], self._lists[entries[is_listed]], self._bits)


@dataclass(frozen=True)
class Listed:
    """The words of a scan that are in some list."""

    words: np.ndarray
    lists: np.ndarray  # for each of them, a bit for each list
    bits: Mapping[str, int]

    def __getitem__(self, name: str) -> np.ndarray:
        """The words that are in this list."""
        return self.words[self.lists & self.bits[name] != 0]

    def among(self, words: np.ndarray) -> Listed:
        """The same lists, cut down to these of their words."""
        return Listed(words, self.lists[self.words.searchsorted(words)], self.bits)

    def has(self, words: np.ndarray, *names: str) -> np.ndarray:
        """Whether each of these words is in one of the lists."""
        wanted = self.words[self.lists & sum(self.bits[name] for name in names) != 0]
        return wanted.searchsorted(words, "right") > wanted.searchsorted(words)


class Scan:
    """The words of some texts, in order. A word is a run of letters, and is known by its index.

    No answer about a word depends on another text than its own.
    """

    def __init__(self, texts: Sequence[str], lengths: np.ndarray) -> None:
        import numpy as np

        self._texts = texts
        self._text_starts = np.ones(len(texts) + 1, np.int64)
        self._text_starts[1:] += np.cumsum(lengths + 1)
        self._codes = _ascii_codes(texts)
        self._long_numbers: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self._starts, self._ends = _runs(self._codes | _LOWER_CASE, "a", "z")
        self.keys = self._read(self._starts, "<u8")
        self.keys &= _key_bits().take(self._ends - self._starts, mode="clip")

    @property
    def ending_keys(self) -> np.ndarray:
        """The keys of each word's last four letters."""
        return self._read(self._ends - STEM_LETTERS, "<u4").astype("<u8")

    def follows_closely(self, words: np.ndarray) -> np.ndarray:
        """Whether only a space or a few marks part each word from the one before it."""
        starts = self._starts[words]
        previous_ends = self._ends[words - 1]
        return (words > 0) & (starts - previous_ends <= 3) & (self._text_at(starts) == self._text_at(previous_ends))

    def following(self, words: np.ndarray) -> np.ndarray:
        """The next word of each, where it follows closely."""
        words = words[words + 1 < len(self.keys)] + 1
        return words[self.follows_closely(words)]

    def is_capitalised(self, words: np.ndarray) -> np.ndarray:
        """Whether each word has a capital first letter, and no capital second one."""
        starts = self._starts[words]
        return (self._codes[starts] < ord("a")) & (self._codes[starts + 1] >= ord("a"))

    def is_in_brackets(self, words: np.ndarray) -> np.ndarray:
        """Whether each word stands as a mask's name does."""
        return (self._codes[self._starts[words] - 1] == ord("[")) & (self._codes[self._ends[words]] == ord("]"))

    def near_digits(self, words: np.ndarray, digits: int, before: int, after: int) -> np.ndarray:
        """Those of the words whose start has so many digits in a row within these distances."""
        import numpy as np

        number_starts, number_ends = self._numbers(digits)
        starts = self._starts[words]
        texts = self._text_at(starts)
        first = np.maximum(starts - before, self._text_starts[texts])
        last = np.minimum(starts + after, self._text_starts[texts + 1])
        return words[number_ends.searchsorted(first, "right") < number_starts.searchsorted(last)]

    def places(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each word, which text it is in, and where it starts there."""
        starts = self._starts[words]
        texts = self._text_at(starts)
        return texts, starts - self._text_starts[texts]

    def row(self, place: int) -> Row:
        """One of the texts, with its plain form."""
        text = self._texts[place]
        start = self._text_starts.item(place)
        return Row(text, self._plain[start : start + len(text)])

    @cached_property
    def _plain(self) -> str:
        lowered = _is_between(self._codes, "A", "Z").view("u1")
        lowered *= _LOWER_CASE
        lowered |= self._codes
        return str(lowered.data, "ascii")

    def _read(self, places: np.ndarray, integer: str) -> np.ndarray:
        """The letters from each place on, in lower case, as one integer."""
        import numpy as np

        size = np.dtype(integer).itemsize
        letters = np.ndarray(len(self._codes) - size + 1, integer, self._codes, strides=(1,))[places]
        letters |= int.from_bytes(bytes([_LOWER_CASE] * size))
        return letters

    def _numbers(self, digits: int) -> tuple[np.ndarray, np.ndarray]:
        """The starts and the ends of the runs of at least so many digits."""
        if digits not in self._long_numbers:
            starts, ends = self._digit_runs
            is_long = (ends - starts >= digits).nonzero()[0]
            self._long_numbers[digits] = starts[is_long], ends[is_long]
        return self._long_numbers[digits]

    @cached_property
    def _digit_runs(self) -> tuple[np.ndarray, np.ndarray]:
        return _runs(self._codes, "0", "9")

    def _text_at(self, places: np.ndarray) -> np.ndarray:
        return self._text_starts.searchsorted(places, "right") - 1


def scans_of(texts: Sequence[str]) -> Iterator[tuple[int, Scan]]:
    """A batch in parts, so that a large one takes no more memory than a small one. Each comes with its first place."""
    import numpy as np

    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    firsts = np.diff(lengths.cumsum() // _SCAN_CHARACTERS, prepend=-1).nonzero()[0].tolist()
    for first, last in pairwise([*firsts, len(texts)]):
        yield first, Scan(texts[first:last], lengths[first:last])


def _ascii_codes(texts: Sequence[str]) -> np.ndarray:
    """The texts in ASCII, with a line break before and after each. Small steps stay in the processor's cache."""
    import numpy as np

    parts = []
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        joined = "\n".join(["", *texts[first : first + _TEXTS_AT_ONCE]])
        for start in range(0, len(joined), _CHARACTERS_AT_ONCE):
            wide = np.array([joined[start : start + _CHARACTERS_AT_ONCE]]).view(np.uint32)
            parts.append(_cased_codes().take(wide, mode="clip"))
    return np.concatenate([*parts, np.full(KEY_LETTERS, ord("\n"), np.uint8)])


def _runs(codes: np.ndarray, first: str, last: str) -> tuple[np.ndarray, np.ndarray]:
    """The starts and the ends of the runs of characters in a range."""
    is_inside = _is_between(codes, first, last)
    edges = (is_inside[1:] != is_inside[:-1]).nonzero()[0]
    edges += 1
    return edges[::2], edges[1::2]


def _is_between(codes: np.ndarray, first: str, last: str) -> np.ndarray:
    """Whether each character is in a range. Codes below it wrap round, and so lie above it."""
    return codes - ord(first) <= ord(last) - ord(first)


def _slots(keys: np.ndarray) -> np.ndarray:
    """Each key's slot in a hash table. It is written over the key."""
    keys *= _SCRAMBLE
    keys >>= 64 - _SLOT_BITS
    return keys.view("i8")


@cache
def _cased_codes() -> np.ndarray:
    import numpy as np

    cased = (base.upper() if chr(code).isupper() else base for code, base in enumerate(plain_characters()))
    return np.frombuffer("".join(cased).encode(), np.uint8)


@cache
def _key_bits() -> np.ndarray:
    import numpy as np

    return np.array([2 ** (8 * letters) - 1 for letters in range(KEY_LETTERS + 1)], "<u8")
