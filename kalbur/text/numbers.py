"""Find personal numbers, however they are spaced.

Digits with only separators between them form a run. Every stretch of whole groups in a run is a candidate, so a
number is found next to another one. Checksums, dialling codes and the words around it decide what a candidate is.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from kalbur.text.checksums import is_iban, is_tckn, passes_luhn
from kalbur.text.cues import ORDER, named_after, named_before

_MIN_DIGITS, _MAX_DIGITS = 7, 26
_GAP = r"[\s.,\-/\\()\[\]_*+|·•\xad\u200b-\u2015\u2060\u2212\ufeff]"
_RUN = re.compile(rf"\d(?:{_GAP}{{0,5}}+\d){{{_MIN_DIGITS - 1},}}+")
NUMBER_HINT = rf"[0-9](?:[^0-9A-Za-z]*[0-9]){{{_MIN_DIGITS - 1}}}"  # finds at least every run of ASCII digits
_GROUP = re.compile(r"\d+")
_DAY, _MONTH, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:19|20)\d\d"
_DATE = re.compile(rf"(?<!\d)(?:{_DAY}([./-]){_MONTH}\1{_YEAR}|{_YEAR}([./-]){_MONTH}\2{_DAY})(?!\d)")
_URL_ESCAPE = re.compile(r"%(?:2[089BbDd]|3[AaDd])(?=[\d%(])")
_CURRENCY = re.compile(r"(?:,\d\d?)? ?(?:[₺$€]|(?:tl|try|lira|usd|dolar|euro?)\b)", re.IGNORECASE)

_MOBILE = r"5[0-69]\d{8}"
_NATIONAL = rf"(?:{_MOBILE}|(?:[2-4][1-9][2468]|8[058][08])\d{{7}})"
_DIALLED = re.compile(rf"(?:0|(?:0{{0,2}}90)0?){_NATIONAL}")
_BARE_MOBILE, _BARE_NATIONAL = re.compile(_MOBILE), re.compile(_NATIONAL)
_FOREIGN = re.compile(r"(?!90)[1-9]\d{8,13}")
_PHONE_LEAD, _IBAN_LEAD = re.compile(r"(?:\(?\+ ?\(?|\()$"), re.compile(r"(?i)tr[\s:.-]{0,2}$")
_PHONE_SHAPES = {(3, 3, 2, 2), (3, 3, 4), (3, 7), (3, 2, 2, 3), (3, 4, 3), (3, 2, 3, 2), (3, 5, 2), (6, 2, 2), (6, 4)}
_CARD = re.compile(r"(?:[3-6]\d|2[2-7]|97)\d{14}|3[47]\d{13}|3[068]\d{12}|[46]\d{18}")

_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO", 16: "BE", 18: "DK FI NL", 19: "MK SI", 20: "AT BA EE KZ LT LU XK", 21: "CH HR LI LV",
        22: "BG BH DE GB GE IE ME RS", 23: "AE IL IQ", 24: "CZ ES MD PK RO SA SE SK TN", 25: "PT", 26: "IS TR",
        27: "FR GR IT MC", 28: "AL AZ BY CY HU LB PL", 29: "BR EG QA UA", 30: "JO KW", 31: "MT", 33: "RU",
    }.items()
    for country in countries.split()
}  # fmt: skip
_IBAN_START = re.compile(r"[A-Za-z]{2} ?[0-9]{2}")
_IBAN_BODY = {size: re.compile(rf"(?:{_GAP}{{0,3}}+[A-Za-z0-9]){{{size}}}") for size in set(_IBAN_LENGTHS.values())}

_CUED_DIGITS = {"TCKN": range(10, 13), "TELEFON": range(7, 13), "KART": range(15, 18), "IBAN": range(16, 27)}


class Span(NamedTuple):
    """Where personal data lies in a text, and the name of its mask."""

    start: int
    end: int
    kind: str


@dataclass(slots=True)
class _Candidate:
    """Some neighbouring groups of digits in a run."""

    text: str
    start: int
    end: int
    digits: str
    shape: tuple[int, ...]  # how many digits each group has
    is_whole_run: bool

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @property
    def is_thousands(self) -> bool:
        return self.shape[0] <= 3 and set(self.shape[1:]) == {3} and not self.written.replace(" ", "").isdigit()

    @property
    def is_price(self) -> bool:
        return len(self.shape) > 1 and self.shape[-1] > 2 and _CURRENCY.match(self.text, self.end) is not None

    @property
    def cue(self) -> str | None:
        return named_before(self.text, self.start) or named_after(self.text, self.end)

    def lead(self, pattern: re.Pattern[str]) -> str:
        """What stands right in front of the digits, if it fits the pattern."""
        found = pattern.search(self.text, max(0, self.start - 4), self.start)
        return found[0] if found else ""

    def span(self, kind: str) -> Span:
        """The digits, with the country code, plus or open bracket that belongs to them."""
        lead = self.lead(_IBAN_LEAD if kind == "IBAN" else _PHONE_LEAD)
        is_bracketed_whole = lead.startswith("(") and ")" not in self.written
        return Span(self.start - len(lead) + is_bracketed_whole, self.end, kind)


def find_numbers(text: str) -> Iterator[Span]:
    """The spans of identity numbers, phone numbers, IBANs and cards. They may overlap."""
    if not _RUN.search(text):
        return
    text = _URL_ESCAPE.sub(lambda escape: "  +" if escape[0] in ("%2B", "%2b") else "   ", text)
    yield from _checked_ibans(text)
    text = _DATE.sub(lambda date: "#" * len(date[0]), text)
    for run in _RUN.finditer(text):
        yield from _search_run(text, run)


def _checked_ibans(text: str) -> Iterator[Span]:
    """IBANs of any country, which may hold letters."""
    for start in _IBAN_START.finditer(text):
        size = _IBAN_LENGTHS.get(start[0][:2].upper())
        body = _IBAN_BODY[size].match(text, start.start()) if size else None
        if body and is_iban("".join(filter(str.isalnum, body[0]))):
            yield Span(*body.span(), "IBAN")


def _search_run(text: str, run: re.Match[str]) -> Iterator[Span]:
    groups = list(_GROUP.finditer(text, *run.span()))
    for first in range(len(groups)):
        candidates = list(_candidates(run, groups[first : first + _MAX_DIGITS]))
        spans = [number.span(kind) for number in candidates if (kind := _proven_kind(number))]
        if first == 0 or "+" in text[groups[first - 1].end() : groups[first].start()]:
            spans = spans or [number.span(kind) for number in candidates if (kind := _announced_kind(number))]
        yield from spans


def _candidates(run: re.Match[str], groups: list[re.Match[str]]) -> Iterator[_Candidate]:
    """Every stretch that starts with the first of these groups."""
    start, digits, shape = groups[0].start(), "", []
    for group in groups:
        digits += _ascii(group[0])
        shape.append(len(group[0]))
        if len(digits) > _MAX_DIGITS:
            return
        if len(digits) >= _MIN_DIGITS:
            yield _Candidate(run.string, start, group.end(), digits, tuple(shape), (start, group.end()) == run.span())


def _ascii(digits: str) -> str:
    return digits if digits.isascii() else "".join(str(int(digit)) for digit in digits)


def _proven_kind(number: _Candidate) -> str | None:
    """The kind that a checksum or a dialling code proves."""
    for kind, fits in _PROOFS.get(len(number.digits), ()):
        if fits(number) and not _is_list(number):
            return kind
    return None


def _announced_kind(number: _Candidate) -> str | None:
    """The kind that the writer gives. A mistyped number still gives its owner away, so it needs no checksum."""
    size = len(number.digits)
    if size >= 20 and number.lead(_IBAN_LEAD) and (size <= 24 or number.is_whole_run):
        return "IBAN"
    if _is_list(number) or number.is_price or number.is_thousands:
        return None
    if _is_international(number):
        return "TELEFON"
    stands_alone = number.is_whole_run or (len(number.shape) == 1 and size >= 10)
    is_enumeration = "/" in number.written and size != 11  # GSM 900/1800/2100
    cue = number.cue if stands_alone and not is_enumeration else None
    return cue if size in _CUED_DIGITS.get(cue or "", ()) else None


def _is_list(number: _Candidate) -> bool:
    """Commas part prices and list items. They lie inside one number only where nothing else parts its groups."""
    return "," in number.written and (len(number.shape) < 3 or not number.written.replace(",", "").isdigit())


def _is_dialled(number: _Candidate) -> bool:
    return _DIALLED.fullmatch(number.digits) is not None


def _is_bare_phone(number: _Candidate) -> bool:
    """With no 0 in front, a phone number must also be laid out as one."""
    if not _BARE_NATIONAL.fullmatch(number.digits) or number.is_price or number.is_thousands:
        return False
    is_mobile = _BARE_MOBILE.fullmatch(number.digits) is not None
    if len(number.shape) == 1:
        return is_mobile and number.cue != ORDER
    return number.shape in _PHONE_SHAPES or (is_mobile and number.is_whole_run)


def _is_international(number: _Candidate) -> bool:
    if "+" in number.lead(_PHONE_LEAD):
        return _FOREIGN.fullmatch(number.digits) is not None or (number.is_whole_run and 10 <= len(number.digits) <= 13)
    is_spaced_as_phone = number.digits.startswith("00") and number.shape[0] in (2, 4) and len(number.digits) >= 12
    return is_spaced_as_phone and _FOREIGN.fullmatch(number.digits, 2) is not None


def _is_identity(number: _Candidate) -> bool:
    return is_tckn(number.digits) and not number.is_price


def _is_card(number: _Candidate) -> bool:
    is_grouped_evenly = min(number.shape[:-1], default=4) >= 4 or len(set(number.shape)) == 1
    return is_grouped_evenly and _CARD.fullmatch(number.digits) is not None and passes_luhn(number.digits)


def _is_iban_without_country(number: _Candidate) -> bool:
    return number.digits[2] == "0" and is_iban("TR" + number.digits)


def _is_glued_pair(number: _Candidate) -> bool:
    """Two phone or identity numbers with nothing between them."""
    halves = number.digits[:11], number.digits[11:]
    return len(number.shape) == 1 and all(is_tckn(half) or _DIALLED.fullmatch(half) for half in halves)


# What a number of each length may be.
_PROOFS: dict[int, list[tuple[str, Callable[[_Candidate], bool]]]] = {
    10: [("TELEFON", _is_bare_phone)],
    11: [("TELEFON", _is_dialled), ("TCKN", _is_identity)],
    12: [("TELEFON", _is_dialled)],
    13: [("TELEFON", _is_dialled)],
    14: [("TELEFON", _is_dialled), ("KART", _is_card)],
    15: [("TELEFON", _is_dialled), ("KART", _is_card)],
    16: [("KART", _is_card)],
    19: [("KART", _is_card)],
    22: [("TELEFON", _is_glued_pair)],
    24: [("IBAN", _is_iban_without_country)],
}
