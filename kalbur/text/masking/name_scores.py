"""Weigh the evidence that two words are a person's name, where no list is sure of them."""

import re
from functools import lru_cache
from typing import NamedTuple

from kalbur.text.masking.lexicon import is_ordinary, lexicon, traits
from kalbur.text.masking.name_context import has_a_cue, is_amid_turkish
from kalbur.text.masking.name_letters import name_odds
from kalbur.text.masking.name_words import LINKS, Word
from kalbur.text.masking.plain import Row

_ENOUGH = 1.75  # in Turkish text
_ENOUGH_ANYWHERE = 6.0

_SURE_NAME = 3.0
_NAME_AND_WORD = 0.5
_NAME_AND_COMMON_WORD = -0.5
_WORD_SURNAME = 1.25  # after a Turkish first name, as is the next
_COMMON_WORD_SURNAME = 0.75
_SHORT_STEM = -1.5  # two or three letters and Turkish endings explain many a name by chance
_SHORT_WORD = -2.0
_ENGLISH_ENDING = -2.0
_THING = -4.0
_ORDINARY = -6.0
_MOST_FROM_LETTERS = 1.75

_CAPITALS = 2.0
_OPENING_CAPITALS = 1.5  # a sentence's first word has one anyway
_ONE_CAPITAL = -1.5
_APOSTROPHE = 1.0
_CUE = 1.5
_LEAST_FROM_WORDS = -1.5

_TWO_WORDS = re.compile(r"([a-z]++)[ \"]++([a-z]++)")
_NO_WORD = re.compile(r"^[^aeiouy]*$|(.)\1\1|\*")  # with no vowel, stretched or starred
_ENGLISH = re.compile(r"...(?:ing|ments?|[st]ions?|ness|less|able|ity|ical|ional|ous|ive|cell|tech)$")


class _Weights(NamedTuple):
    """What a word counts for in each place of a name."""

    as_first_name: float
    as_surname: float


def may_be_a_name(row: Row, start: int) -> bool:
    """Whether the two words from here on are worth a score. It is a quick test, which most pairs fail."""
    words = _TWO_WORDS.match(row.plain, start)
    if not words:
        return False
    first, second = words.groups()
    if second in LINKS:
        return True
    return first != second and _weights(first).as_first_name + _surname_weight(first, second) >= _LEAST_FROM_WORDS


def adds_up_to_a_name(row: Row, first: Word, last: Word) -> bool:
    """Whether there is enough evidence that these words are a first name and a surname."""
    score = _weights(first.plain).as_first_name + _surname_weight(first.plain, last.plain)
    score += _from_capitals(row, first, last)
    if row.plain.startswith("'", last.end):
        score += _APOSTROPHE
    if score < _ENOUGH <= score + _CUE and has_a_cue(row.plain, first.start, last.end):
        score += _CUE
    return score >= _ENOUGH_ANYWHERE or (score >= _ENOUGH and is_amid_turkish(row.plain, first.start, last.end))


def _surname_weight(first: str, last: str) -> float:
    weight = _weights(last).as_surname
    if traits(last).is_turkish and not traits(first).is_turkish and is_ordinary(first):  # as in "ben Ayşe"
        return _ORDINARY
    if traits(first).is_turkish and (traits(last).is_word_surname or traits(last).is_surname):
        return max(weight, _COMMON_WORD_SURNAME if traits(last).is_common else _WORD_SURNAME)
    return weight


def _from_capitals(row: Row, first: Word, last: Word) -> float:
    if not first.is_capitalised:
        return 0.0
    if not last.is_capitalised:
        return _ONE_CAPITAL
    before = row.plain[max(0, first.start - 3) : first.start].strip()
    return _CAPITALS if before and before[-1] not in ".~!" else _OPENING_CAPITALS


@lru_cache(maxsize=2**16)
def _weights(word: str) -> _Weights:
    known = traits(word)
    as_first_name = as_surname = _unlisted_weight(word)
    if known.is_first_name:
        as_first_name = max(as_first_name, _listed_weight(word))
        as_surname = max(as_surname, _listed_weight(word) - 1)
    if known.is_surname:
        as_surname = max(as_surname, _listed_weight(word))
    return _Weights(as_first_name, as_surname)


def _listed_weight(word: str) -> float:
    """What a name of the model-written lists counts for."""
    if traits(word).is_common or word in lexicon().things:
        return _NAME_AND_COMMON_WORD
    return _NAME_AND_WORD if traits(word).is_ambiguous else _SURE_NAME


def _unlisted_weight(word: str) -> float:
    """What the ordinary words and the letters say of a word."""
    if word in lexicon().things:
        return _THING
    if is_ordinary(word, 4) or _NO_WORD.search(word):
        return _ORDINARY
    weight = max(-_MOST_FROM_LETTERS, min(name_odds(word) / 2, _MOST_FROM_LETTERS))
    if is_ordinary(word):
        weight += _SHORT_STEM
    elif _ENGLISH.search(word):
        weight += _ENGLISH_ENDING
    return weight + _SHORT_WORD if len(word) < 4 else weight
