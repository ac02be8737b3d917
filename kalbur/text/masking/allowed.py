"""Find the phrases that a task never masks, in any case, in ASCII and with a suffix."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache

from kalbur.text.casing import compose
from kalbur.text.masking.lexicon import NOUN_ENDINGS
from kalbur.text.masking.plain import OTHER, plain
from kalbur.text.masking.spans import Span

_SUFFIX = rf"(?:'[a-z]+|{NOUN_ENDINGS})"


class Allowed:
    """Where a text holds the allowed phrases."""

    def __init__(self, text: str, phrases: tuple[str, ...]) -> None:
        self._text = text
        self._places = [found.span() for found in _pattern(phrases).finditer(_comparable(text))] if phrases else []

    def blanked(self) -> str:
        """The text at the same length, with nothing to read where the phrases were."""
        pieces = []
        done = 0
        for start, end in self._places:
            pieces += [self._text[done:start], OTHER * (end - start)]
            done = end
        return "".join(pieces) + self._text[done:]

    def outside(self, spans: Iterable[Span]) -> list[Span]:
        """The spans that no phrase holds whole. An address stays masked though a word of it is allowed."""
        return [span for span in spans if not self._holds(span)]

    def _holds(self, span: Span) -> bool:
        written = self._text[span.start : span.end]
        start = span.end - len(written.lstrip("(+ "))
        place = bisect_right(self._places, start, key=lambda place: place[0])
        return place > 0 and span.end <= self._places[place - 1][1]


def _comparable(text: str) -> str:
    """`plain`, but the letters of other scripts stay apart."""
    return re.sub(f"{OTHER}+", lambda other: text[other.start() : other.end()], plain(text))


@lru_cache(maxsize=64)
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    spelt = (r"[\W_]{0,3}".join(re.findall(r"[^\W\d_]+|\d", _comparable(normal))) for normal in map(compose, phrases))
    longest_first = "|".join(sorted(spelt, key=len, reverse=True))
    return re.compile(rf"(?<!\w)(?:{longest_first}){_SUFFIX}(?!\w)", re.IGNORECASE)
