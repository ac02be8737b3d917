"""Which spellings are one label: in any case and spacing, with or without Turkish letters, with either decimal mark."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache

from kalbur.text.casing import compose, fold_composed, lower
from kalbur.text.dictionary import lemmas_by_form

_DECIMAL = re.compile(r"([+-]?[0-9]+)[.,]([0-9]{1,2})")  # three digits may be thousands
# The circumflex is optional, except in the few words that it tells from another.
_NEED_CIRCUMFLEX = {"âdet", "âlem", "âlim", "âmâ", "âşık", "dâhi", "hâkim", "hâlâ", "kâr", "şûra", "vâris", "yâr"}
# In the dictionary, but far rarer than the misspelling of arıza or ilgi.
_OBSOLETE = {"ariza", "ılgı"}


class _Standing(IntEnum):
    """How surely some letters are a word of their own."""

    UNKNOWN = 0
    INFLECTED = 1  # "kotu" is a form of kot, and more often kötü from an English keyboard
    HEADWORD = 2


def chosen_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Map each spelling that is not blank to the one that stands for its label: the correct, then the commonest."""
    by_frequency = sorted(filter(pattern_of, counts), key=lambda spelling: (-counts[spelling], spelling))
    patterns = {spelling: pattern_of(spelling) for spelling in by_frequency}
    families: dict[str, list[str]] = defaultdict(list)
    for spelling in by_frequency:
        families[outline_of(spelling)].append(spelling)
    chosen: dict[str, str] = {}
    for family in families.values():
        founders = _by_case({spelling: patterns[spelling] for spelling in family})
        totals = Counter[str]()
        for spelling in family:
            totals[founders[spelling]] += counts[spelling]
        leaders = _by_letters(totals)
        commonest = {founders[spelling]: spelling for spelling in reversed(family)}
        chosen |= {spelling: commonest[leaders[founders[spelling]]] for spelling in family}
    return chosen


def pattern_of(label: str) -> str:
    """Lower case with no spaces. "I" stays, as it is ı on a Turkish keyboard and i on any other."""
    return "".join(_words(label))


def outline_of(label: str) -> str:
    """What all the spellings of a label share, though two labels may share it too."""
    return fold_composed(pattern_of(label)).replace("I", "i")


def same_letters(label: str, other: str) -> bool:
    """Whether two labels with one outline differ at most in case and spacing."""
    return not _differences(label, other)


def misspells(label: str, other: str) -> bool:
    """Whether a label can be another of its outline, typed with the wrong Turkish letters."""
    places = _differences(label, other)
    letters = pattern_of(label)
    own = _standings(label)
    theirs = _standings(other)
    is_another_word = any(not letters[at].isascii() and _Standing.UNKNOWN < own[at] <= theirs[at] for at in places)
    is_doubtful = any(own[at] == _Standing.UNKNOWN or own[at] < theirs[at] for at in places)
    return is_doubtful and not is_another_word


def closest(label: str, candidates: list[str]) -> list[str]:
    """Those that have every Turkish letter of the label, or else all: such letters are dropped, and seldom added."""
    letters = pattern_of(label)
    fuller = [other for other in candidates if all(letters[at].isascii() for at in _differences(label, other))]
    return fuller or candidates


def _by_case(patterns: Mapping[str, str]) -> dict[str, str]:
    """Map each spelling to the least ambiguous one with its letters, by Turkish casing first."""
    founders: dict[str, str] = {}
    known: list[str] = []
    for spelling in sorted(patterns, key=lambda spelling: patterns[spelling].count("I")):
        fitting = [other for other in known if same_letters(spelling, other) and not _are_two(spelling, other)]
        in_turkish = [other for other in fitting if lower(patterns[other]) == lower(patterns[spelling])]
        founders[spelling] = next(iter(in_turkish or fitting), spelling)
        if not fitting:
            known.append(spelling)
    return founders


def _are_two(label: str, other: str) -> bool:
    """Whether a label's I makes another word, as in KIR beside KİR. A Turkish letter shows that it was meant as ı."""
    own = [lower(word) for word in _words(label) if "I" in word]
    differing = [word for word in own if word not in lower(pattern_of(other))]
    is_turkish_typing = not label.isascii() or "İ" in other
    return is_turkish_typing and any(_standing(word) == _Standing.HEADWORD for word in differing)


def _by_letters(counts: Mapping[str, int]) -> dict[str, str]:
    """Map each spelling to the better one that it misspells. One that could misspell several stays as it is."""
    if len(counts) == 1:  # most labels, which so never load the dictionary
        return {spelling: spelling for spelling in counts}

    def merit(spelling: str) -> tuple[int, int, int, str]:
        turkish_letters = [letter for letter in pattern_of(spelling) if not letter.isascii()]
        return sum(_standings(spelling)), counts[spelling], len(turkish_letters), spelling

    leaders: dict[str, str] = {}
    for spelling in sorted(counts, key=merit, reverse=True):
        meant = closest(spelling, [other for other in set(leaders.values()) if misspells(spelling, other)])
        leaders[spelling] = meant[0] if len(meant) == 1 else spelling
    return leaders


def _differences(label: str, other: str) -> list[int]:
    pairs = enumerate(zip(pattern_of(label), pattern_of(other), strict=True))
    return [at for at, (a, b) in pairs if a != b and {a, b} not in ({"I", "i"}, {"I", "ı"})]


@lru_cache(maxsize=4096)
def _words(label: str) -> tuple[str, ...]:
    """The runs of letters, and whatever else is visible between them, less a closing full stop."""
    visible = compose("".join(char for char in label if unicodedata.category(char) != "Cf")).strip()
    visible = re.sub(r"(?<=[^\W\d])\.$", "", visible)
    if number := _DECIMAL.fullmatch(visible):
        return (f"{number[1]}.{number[2]}" if int(number[2]) else number[1],)
    return tuple(re.findall(r"[^\W\d_]+|\S", "I".join(lower(part) for part in visible.split("I"))))


def _standings(label: str) -> list[_Standing]:
    """For each letter of the label's pattern, the standing of its word."""
    return [
        standing
        for word in _words(label)
        for standing in [max(_standing(word.replace("I", letter)) for letter in "ıi")] * len(word)
    ]


def _standing(word: str) -> _Standing:
    if len(word) == 1 or word in _NEED_CIRCUMFLEX:  # Blok C is not Blok Ç
        return _Standing.HEADWORD
    lemma = lemmas_by_form().get(word)
    if lemma is None or word in _OBSOLETE or re.search("[âîû]", word):
        return _Standing.UNKNOWN
    return _Standing.HEADWORD if lemma == word else _Standing.INFLECTED
