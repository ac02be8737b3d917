"""Find people's names."""

import re
from functools import cache

from kalbur.text.masking.plain import plain
from kalbur.text.masking.spans import Span
from kalbur.text.word_lists import read_list

NAME_HINT = r"(?i:\b(?:ben|ad[ıiİ]m|[iİ]smim) )"
_CUED = re.compile(r"\b(?:ben|adim|ismim) (?=([a-z]+)( [a-z]+)?)")


@cache
def _first_names() -> frozenset[str]:
    return frozenset(plain(read_list("first_names.txt")).split())


def find_names(text: str) -> list[Span]:
    """The spans of the names that follow a cue."""
    cued = (found for found in _CUED.finditer(plain(text)) if found[1] in _first_names())
    return [Span(found.start(1), max(found.end(1), found.end(2)), "AD") for found in cued]


def looks_like_name(value: str) -> bool:
    """Whether a whole table cell is a person's name: a first name, alone or with a surname, in any case."""
    words = plain(value).split()
    return 0 < len(words) <= 4 and words[0] in _first_names() and all(map(str.isalpha, words))
