"""Find personal numbers, however they are spaced.

Digits with only separators between them form a run. Every stretch of whole groups in a run is a candidate, so a
number is found next to another one. Checksums, dialling codes and the words around it decide what a candidate is.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from kalbur.text.checksums import is_iban, is_tckn, passes_luhn
from kalbur.text.masking.cues import ORDER
from kalbur.text.masking.digit_runs import IBAN_LEAD, PHONE_LEAD, Candidate, Run
from kalbur.text.masking.phone_ranges import is_dialled, is_in_use_abroad, is_mobile, is_national
from kalbur.text.masking.spans import Span

_MIN_DIGITS, _MAX_DIGITS = 7, 26
_AFTER_PLUS = range(10, 14)  # inside a run, only a plus can announce a number
_GAP = r"[\s.,\-/\\()\[\]_*+|·•\xad\u200b-\u2015\u2060\u2212\ufeff]"
_FIRST_DIGIT = r"[0-9\u0660-\U0010ffff](?<=\d)"  # the same as \d, and quicker to search for
_RUN = re.compile(rf"{_FIRST_DIGIT}(?:(?:[ \t]++|{_GAP}){{0,5}}+\d){{{_MIN_DIGITS - 1},}}+")
# In RE2. Finds at least every run, also where its gaps are escaped as in a link.
_DIGIT = (
    r"[0-9\x{660}-\x{1fff}\x{a620}-\x{abff}\x{ff10}-\x{ff19}\x{10000}-\x{1efff}\x{1fbf0}-\x{1fbf9}]"  # of any script
)
NUMBER_HINT = rf"{_DIGIT}(?:(?:[^0-9A-Za-zçğıöşü:]|%[23][A-Da-d])*{_DIGIT}){{{_MIN_DIGITS - 1}}}"
_DAY, _MONTH, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:19|20)\d\d"
_DATE = re.compile(rf"(?=\d)(?<!\d)(?:{_DAY}([./-]){_MONTH}\1{_YEAR}|{_YEAR}([./-]){_MONTH}\2{_DAY})(?!\d)")
_YEAR_HINT = re.compile(_YEAR)
_URL_ESCAPE = re.compile(r"%(?:2[089BbDd]|3[AaDd])(?=[\d%(])")

_FOREIGN = re.compile(r"(?!90)[1-9]\d{8,13}")
_PHONE_SHAPES = {(3, 3, 2, 2), (3, 3, 4), (3, 7), (3, 2, 2, 3), (3, 4, 3), (3, 2, 3, 2), (3, 5, 2), (6, 2, 2), (6, 4)}
_CARD = re.compile(r"(?:[3-6]\d|2[2-7]|97)\d{14}|3[47]\d{13}|3[068]\d{12}|[46]\d{18}")
_RARE_CARD = re.compile(r"[4-6]\d{11,18}")  # any length, so it must also be grouped in fours
_ROUND_RANGE = re.compile(r"\d{2,5}0 ?[-–] ?\d{2,5}0|(?:19|20)\d\d ?[-–] ?(?:19|20)\d\d")
_TIME = r"(?:[01]?\d|2[0-4])\.[0-5][05]"
_HOURS = re.compile(rf"{_TIME} ?[-–] ?{_TIME}")

_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO", 16: "BE", 18: "DK FI NL", 19: "MK SI", 20: "AT BA EE KZ LT LU XK", 21: "CH HR LI LV",
        22: "BG BH DE GB GE IE ME RS", 23: "AE IL IQ", 24: "CZ ES MD PK RO SA SE SK TN", 25: "PT", 26: "IS TR",
        27: "FR GR IT MC", 28: "AL AZ BY CY HU LB PL", 29: "BR EG QA UA", 30: "JO KW", 31: "MT", 33: "RU",
    }.items()
    for country in countries.split()
}  # fmt: skip
# It opens with the digits, which are quick to search for, and looks back at the country.
_IBAN_START = re.compile(r"[0-9][0-9](?:(?<=([A-Za-z]{2})..)|(?<=([A-Za-z]{2}) ..))")
_IBAN_REACH = 4 * max(_IBAN_LENGTHS.values())
_IBAN_BODY = {size: re.compile(rf"(?:{_GAP}{{0,3}}+[A-Za-z0-9]){{{size}}}") for size in set(_IBAN_LENGTHS.values())}

_CUED_DIGITS = {"TCKN": range(10, 13), "TELEFON": range(7, 13), "KART": range(12, 20), "IBAN": range(16, 27)}


def find_numbers(text: str) -> Iterator[Span]:
    """The spans of identity numbers, phone numbers, IBANs and cards. They may overlap."""
    if "%" in text:
        text = _URL_ESCAPE.sub(lambda escape: "+  " if escape[0] in ("%2B", "%2b") else "   ", text)
    runs = list(_RUN.finditer(text))
    if all(_DATE.fullmatch(run[0]) for run in runs):  # as in most texts that get this far
        return
    yield from _checked_ibans(text, runs[0].start() - _IBAN_REACH, runs[-1].end())
    if any(_YEAR_HINT.search(run[0]) for run in runs):
        runs = list(_RUN.finditer(_DATE.sub(lambda date: "#" * len(date[0]), text)))
    for run in runs:
        yield from _search_run(Run(run))


def _checked_ibans(text: str, first: int, last: int) -> Iterator[Span]:
    """IBANs of any country. They may hold letters, but "si 1922de Alaeddin Cam" is none, though it passes the check."""
    for start in _IBAN_START.finditer(text, max(0, first), last):
        country = 1 if start[1] else 2
        if start[2] and start[2].islower() and start[2] != "tr" and text[start.start(2) - 1 : start.start(2)].isalpha():
            continue  # the end of a word, such as "ilgili"
        size = _IBAN_LENGTHS.get(start[country].upper())
        body = _IBAN_BODY[size].match(text, start.start(country)) if size else None
        if body and _RUN.search(body[0]) and is_iban("".join(filter(str.isalnum, body[0]))):
            yield Span(*body.span(), "IBAN")


def _search_run(run: Run) -> Iterator[Span]:
    for first in range(len(run.groups)):
        spans = list(_proven(run, first))
        if not spans and run.may_be_announced(first):
            sizes = _AFTER_PLUS if first else range(_MIN_DIGITS, _MAX_DIGITS + 1)
            numbers = (run.candidate(first, size) for size in run.sizes(first, _MAX_DIGITS) if size in sizes)
            spans = [number.span(kind) for number in numbers if (kind := _announced_kind(number))]
        yield from spans


def _proven(run: Run, first: int) -> Iterator[Span]:
    """The numbers from this group on that a checksum or a dialling code proves."""
    offset = run.offsets[first]
    for size in run.sizes(first, _MAX_DIGITS):
        for kind, has_digits, has_layout in _PROOFS_BY_SIZE[size]:
            if has_digits(run.digits[offset : offset + size]):
                number = run.candidate(first, size)
                if not _is_list(number) and has_layout(number):
                    yield number.span(kind)


def _announced_kind(number: Candidate) -> str | None:
    """The kind that the writer gives. A mistyped number still gives its owner away, so it needs no checksum."""
    size = len(number.digits)
    if size >= 20 and number.lead(IBAN_LEAD) and (size <= 24 or number.is_whole_run):
        return "IBAN"
    if _is_as_named(number):
        return number.cue
    if _is_list(number) or number.is_price or number.is_thousands or _is_range(number):
        return None
    if _is_international(number) or _is_mistyped_mobile(number):
        return "TELEFON"
    stands_alone = number.is_whole_run or (len(number.shape) == 1 and size >= 10)
    is_enumeration = "/" in number.written  # GSM 900/1800/2100
    cue = number.cue if stands_alone and not is_enumeration else None
    return cue if size in _CUED_DIGITS.get(cue or "", ()) else None


def _is_as_named(number: Candidate) -> bool:
    """The digits have the form of what the writer calls them, which outweighs commas or a currency beside them."""
    if number.shape == (4, 4, 4, 4):
        return number.cue == "KART"
    if is_dialled(number.digits) or is_national(number.digits):
        return number.is_whole_run and not number.is_thousands and number.cue == "TELEFON"
    return len(number.digits) == 11 and is_tckn(number.digits) and number.cue == "TCKN"


def _is_list(number: Candidate) -> bool:
    """Commas part prices and list items. They lie inside one number only where nothing else parts its groups."""
    if number.is_whole_run and number.shape[0] == 4 and number.digits.startswith("05"):
        return False  # no price or list item opens with 05xx
    return "," in number.written and (len(number.shape) < 3 or not number.written.replace(",", "").isdigit())


def _is_bare_phone(number: Candidate) -> bool:
    """With no 0 in front, a phone number must also be laid out as one."""
    if number.is_price or number.is_thousands:
        return False
    opens_as_mobile = is_mobile(number.digits)
    if len(number.shape) == 1:
        return (opens_as_mobile or number.is_near_phone_word) and number.cue != ORDER
    return number.shape in _PHONE_SHAPES or (opens_as_mobile and number.is_whole_run)


def _is_international(number: Candidate) -> bool:
    if "+" in number.lead(PHONE_LEAD):
        return _FOREIGN.fullmatch(number.digits) is not None or (number.is_whole_run and 10 <= len(number.digits) <= 13)
    if len(number.shape) == 1 and number.digits.startswith("00") and 12 <= len(number.digits) <= 16:
        return number.cue != ORDER and is_in_use_abroad(number.digits[2:])
    is_spaced_as_phone = number.digits.startswith("00") and number.shape[0] in (2, 4) and len(number.digits) >= 12
    is_list_of_times = "." in number.written and not number.is_evenly_parted
    return is_spaced_as_phone and not is_list_of_times and _FOREIGN.fullmatch(number.digits, 2) is not None


def _is_mistyped_mobile(number: Candidate) -> bool:
    """One digit short or over, but opening as nothing else does."""
    opens_as_mobile = number.digits.startswith(("053", "054", "055")) and number.shape[0] in (1, 4)
    return opens_as_mobile and number.is_whole_run and len(number.digits) in (10, 12)


def _is_written_as_identity(number: Candidate) -> bool:
    return not number.is_price and (number.is_whole_run or number.is_evenly_parted)


def _is_grouped_as_card(number: Candidate) -> bool:
    return min(number.shape[:-1], default=4) >= 4 or (len(set(number.shape)) == 1 and number.is_evenly_parted)


def _is_in_fours(number: Candidate) -> bool:
    is_grouped = set(number.shape[:-1]) == {4} and number.shape[-1] <= 4
    return is_grouped and number.is_whole_run and number.cue != ORDER


def _is_range(number: Candidate) -> bool:
    """Prices, years or opening hours, from one to another."""
    if _HOURS.fullmatch(number.written):
        return True
    low = number.digits[: number.shape[0]]
    high = number.digits[number.shape[0] :]
    return _ROUND_RANGE.fullmatch(number.written) is not None and int(low) < int(high) <= 10 * int(low)


def _is_glued_pair(digits: str) -> bool:
    """Two phone or identity numbers with nothing between them."""
    return all(is_dialled(half) or is_tckn(half) for half in (digits[:11], digits[11:]))


# A kind, its lengths, a test of the digits, and a test of how they are written.
_PROOFS: list[tuple[str, Sequence[int], Callable[[str], object], Callable[[Candidate], bool]]] = [
    ("TELEFON", range(11, 16), is_dialled, lambda number: True),
    ("TELEFON", [10], is_national, _is_bare_phone),
    ("TCKN", [11], is_tckn, _is_written_as_identity),
    ("KART", [14, 15, 16, 19], lambda digits: _CARD.fullmatch(digits) and passes_luhn(digits), _is_grouped_as_card),
    ("KART", range(13, 20), lambda digits: _RARE_CARD.fullmatch(digits) and passes_luhn(digits), _is_in_fours),
    ("IBAN", [24], lambda digits: digits[7] == "0" and is_iban("TR" + digits), lambda number: True),
    ("TELEFON", [22], _is_glued_pair, lambda number: len(number.shape) == 1),
]
_PROOFS_BY_SIZE = [
    [(kind, has_digits, has_layout) for kind, sizes, has_digits, has_layout in _PROOFS if size in sizes]
    for size in range(_MAX_DIGITS + 1)
]
