"""Find personal numbers, however they are spaced.

Digits with only separators between them form a run. Every stretch of whole groups in a run is a candidate, so a
number is found next to another one. Checksums, dialling codes and the words in front decide what a candidate is.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from kalbur.text.casing import fold
from kalbur.text.checksums import is_iban, is_tckn, passes_luhn

_MIN_DIGITS, _MAX_DIGITS = 7, 26
_GAP = r"[\s.,\-/\\()\[\]_*+|·•\xad\u200b-\u2015\u2060\u2212\ufeff]"
_RUN = re.compile(rf"\d(?:{_GAP}{{0,5}}+\d){{{_MIN_DIGITS - 1},}}+")
_GROUP = re.compile(r"\d+")
_DAY, _MONTH, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:19|20)\d\d"
_DATE = re.compile(rf"(?<!\d)(?:{_DAY}([./-]){_MONTH}\1{_YEAR}|{_YEAR}([./-]){_MONTH}\2{_DAY})(?!\d)")
_URL_ESCAPE = re.compile(r"%(?:2[089BbDd]|3[AaDd])(?=[\d%(])")
_CURRENCY = re.compile(r"(?:,\d\d?)? ?(?:[₺$€]|(?:tl|try|lira|usd|dolar|euro?)\b)", re.IGNORECASE)

_MOBILE = r"5[0-69]\d{8}"
_NATIONAL = rf"(?:{_MOBILE}|(?:[2-4][1-9][2468]|8[058][08])\d{{7}})"
_DIALLED = re.compile(rf"(?:0|(?:0{{0,2}}90)0?){_NATIONAL}")
_BARE_MOBILE, _BARE_NATIONAL = re.compile(_MOBILE), re.compile(_NATIONAL)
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

# What the words in front call the number. They are matched on folded, lower-case text.
_CUE_REACH = 32
_CUE = re.compile(
    r"(?<![a-z\[])(?:"
    r"(?P<order>(?:siparis|takip|kargo|gonderi|referans|basvuru)\w* (?:no|numara|kod)[a-z]*[ :.#]*$)"
    r"|(?P<TCKN>t\.? ?c\b|tckn|tc(?:no|m|kimlik)|kimli[kg])"
    r"|(?P<TELEFON>tel\b|telno|telefon|tlf|gsm|cep\b|cebim|whatsapp|fa(?:ks|x)|irtibat)"
    r"|(?P<KART>kart)|(?P<IBAN>iban))"
)
_CUED_DIGITS = {"TCKN": range(10, 13), "TELEFON": range(7, 13), "KART": range(15, 18), "IBAN": range(16, 27)}


class Span(NamedTuple):
    """Where personal data lies in a text, and the name of its mask."""

    start: int
    end: int
    kind: str


@dataclass(slots=True)
class _Candidate:
    digits: str
    shape: tuple[int, ...]  # the digits in each group
    written: str
    before: str  # empty unless the candidate opens its run
    cue: str | None
    ends_run: bool
    is_price: bool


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
    before = fold(text[max(0, run.start() - _CUE_REACH) : run.start()]).lower()
    for first in range(len(groups)):
        start = groups[first].start()
        near = before if first == 0 else text[groups[first - 1].end() : start]
        for candidate in _candidates(text, groups[first : first + _MAX_DIGITS], near, run.end()):
            if kind := _kind(candidate):
                end = start + len(candidate.written)
                yield Span(start - _lead(text, start, end, kind), end, kind)


def _candidates(text: str, groups: list[re.Match[str]], before: str, run_end: int) -> Iterator[_Candidate]:
    """Every stretch that starts with the first of these groups."""
    digits, cue = "", _cue(before)
    shape: tuple[int, ...] = ()
    for group in groups:
        digits += group[0]
        shape += (len(group[0]),)
        if len(digits) > _MAX_DIGITS:
            return
        if len(digits) >= _MIN_DIGITS:
            is_price = len(shape) > 1 and _CURRENCY.match(text, group.end()) is not None
            written = text[groups[0].start() : group.end()]
            yield _Candidate(_ascii(digits), shape, written, before, cue, group.end() == run_end, is_price)


def _ascii(digits: str) -> str:
    return digits if digits.isascii() else "".join(str(int(digit)) for digit in digits)


def _cue(before: str) -> str | None:
    """The last word that names a kind of number, with no other number after it."""
    cues = [cue.lastgroup for cue in _CUE.finditer(_GROUP.split(before)[-1])]
    return cues[-1] if cues else None


def _lead(text: str, start: int, end: int, kind: str) -> int:
    """How many characters in front of the digits belong to the number: a country code, a plus, an open bracket."""
    lead = re.search(r"(?i)tr[ :.-]{0,2}$" if kind == "IBAN" else r"\(?\+ ?\(?$|\($", text[max(0, start - 4) : start])
    if not lead:
        return 0
    return len(lead[0]) - (lead[0].startswith("(") and ")" not in text[start:end])


def _kind(number: _Candidate) -> str | None:
    if _is_turkish_iban(number):
        return "IBAN"
    if _is_list(number):
        return None
    if _DIALLED.fullmatch(number.digits) and not is_tckn(number.digits):
        return "TELEFON"
    if number.is_price:
        return None
    if is_tckn(number.digits):
        return "TCKN"
    if _is_card(number):
        return "KART"
    return "TELEFON" if _is_phone(number) else _named_kind(number) or _glued_kind(number)


def _is_list(number: _Candidate) -> bool:
    """Commas part prices and list items. They lie inside one number only where nothing else parts its groups."""
    return "," in number.written and (len(number.shape) < 3 or not number.written.replace(",", "").isdigit())


def _is_turkish_iban(number: _Candidate) -> bool:
    """With TR in front, a mistyped IBAN counts too. With no TR, the checksum decides."""
    size = len(number.digits)
    if size >= 20 and number.before.rstrip(" :.-\xa0").endswith("tr"):
        return size == 24 or (number.ends_run and (size < 24 or number.shape[-1] > size - 24))
    return size == 24 and number.digits[2] == "0" and is_iban("TR" + number.digits)


def _is_card(number: _Candidate) -> bool:
    is_grouped_evenly = min(number.shape[:-1], default=4) >= 4 or len(set(number.shape)) == 1
    return is_grouped_evenly and _CARD.fullmatch(number.digits) is not None and passes_luhn(number.digits)


def _is_phone(number: _Candidate) -> bool:
    """A foreign number, or a Turkish one with no 0 in front."""
    if number.before.rstrip(" (").endswith("+") and 10 <= len(number.digits) <= 13:
        return not _BARE_NATIONAL.match(number.digits.removeprefix("90").removeprefix("0")) or number.ends_run
    if number.digits.startswith("00") and number.digits[2] != "0" and 12 <= len(number.digits) <= 15:
        return number.shape[0] in (2, 4) and number.ends_run and not number.digits.startswith("0090")
    if number.shape == (10,):
        return number.cue != "order" and _BARE_MOBILE.fullmatch(number.digits) is not None
    return number.shape in _PHONE_SHAPES and _BARE_NATIONAL.fullmatch(number.digits) is not None


def _named_kind(number: _Candidate) -> str | None:
    """A mistyped number still gives its owner away, so one that the writer names needs no checksum."""
    is_thousands = len(number.shape) > 1 and set(number.shape[1:]) == {3} and "." in number.written
    is_whole = number.ends_run or (len(number.shape) == 1 and len(number.digits) >= 10)
    fits = len(number.digits) in _CUED_DIGITS.get(number.cue or "", ())
    return number.cue if fits and is_whole and not is_thousands else None


def _glued_kind(number: _Candidate) -> str | None:
    """Two phone or identity numbers with nothing between them."""
    if number.shape != (22,):
        return None
    halves = number.digits[:11], number.digits[11:]
    kinds = ["TCKN" if is_tckn(half) else "TELEFON" if _DIALLED.fullmatch(half) else None for half in halves]
    return kinds[0] if all(kinds) else None
