"""Rules for values that only the words around them give away, and the parts that those rules share."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import regex

from kalbur.text.masking.plain import Row
from kalbur.text.masking.scan import Finder
from kalbur.text.masking.spans import Span

# Every part is written for plain text: lower-case ASCII.
SUFFIX = r"[a-z]{0,12}+(?:'[a-z]{1,8}+)?+"
NUMBER_WORD = rf"(?:numara{SUFFIX}|(?:no|nr|num|id)(?:'?(?:su|m|muz|nuz|n|yu|lar)[a-z]{{0,5}}+)?+\b|no(?=\d))"
NUMBERED = r"(?:numarali|no[ .']{0,2}lu)"
MARKS = r"""[\s:;=.,#("'>-]{0,6}+"""
FILLER = r"(?:su|sekilde|sudur|soyle|ise|de|da|olan|olarak|yani|bilgi[a-z]*|asagida[a-z]*|yeni|eski|hala|zaten|artik)"
LINK = rf"{MARKS}(?:{FILLER}\b{MARKS}){{0,3}}"  # from a cue to its value
NUMBER_START = r"(?<![a-z\d*]|\d[.,:/-])"
_UNIT = (
    r"(?:tl|try|lira[a-z]*|kurus[a-z]*|usd|dolar[a-z]*|euro?|[gmk]b|mbps|dk|dakika[a-z]*|saniye[a-z]*|saat(?:tir|te|lik)"
    r"|gun(?:dur|de|luk)?|hafta[a-z]*|ay(?:dir|da|lik)?|yil[a-z]*|sene[a-z]*|kez|kere|defa[a-z]*|adet|tane|kisi(?:lik)?"
    r"|puan[a-z]*|hane(?:li)?|karakter[a-z]*|metre[a-z]*|m2|km|kg|cm|ml)"
)
NO_QUANTITY = rf"(?![.,:]?\d| ?{_UNIT}\b| ?[%$])"  # after a number
MONTH_NAME = "(?:ocak|subat|mart|nisan|mayis|haziran|temmuz|agustos|eylul|ekim|kasim|aralik)"
NO_DATE = r"(?!\d\d?[./-]\d\d?[./-](?:19|20)?\d\d(?![./-]?\d)|(?:19|20)\d\d-\d\d-\d\d\b|\d\d?[:.]\d\d\b(?![.:]\d))"


@dataclass(frozen=True)
class Rule:
    """A finder, and the words at which it is tried."""

    stems: str  # the first four letters of each word; a shorter stem is a whole word
    find: Finder
    digits: int = 1  # how many must stand in a row near the word. With 0, it is always tried
    before: int = 0  # how far from the word's start those digits may be
    after: int = 0


@dataclass(frozen=True)
class Values:
    """A finder of what the `value` groups of a pattern hold. The pattern is matched at the cue, and may look behind."""

    kind: str
    pattern: str

    def __call__(self, row: Row, start: int) -> list[Span]:
        found = self._compiled.match(row.plain, start)
        return [Span(first, last, self.kind) for first, last in found.spans("value")] if found else []

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.pattern)
