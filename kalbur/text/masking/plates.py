"""Find vehicles' number plates."""

import re

from kalbur.text.masking.cued import LINK, NO_QUANTITY, NUMBER_START, NUMBER_WORD, SUFFIX, Rule, Values
from kalbur.text.masking.spans import Span

_PROVINCE = r"(?:0[1-9]|[1-7][0-9]|8[01])"
_NO_WORD = (
    r"(?!(?:tl|try|usd|eur|[gmkt]b|dk|sms|cm|mm|kg|gr|ml|lt|km|hz|ve|ile|[dt][ae]|ay|yil|bin|no|x|of|to|in)[ \d-])"
)
_SERIES = r"(?:[A-Z] [0-9]{4,5}|[A-Z]{2} [0-9]{3,4}|[A-Z]{3} [0-9]{2,4})"
_NO_MONTH = r"(?!JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC|OCA|NIS|HAZ|TEM|EYL|EKI|KAS|ARA|UTC|GMT)"

PLATE_HINT = f"[0-9] {_SERIES}"
_AS_PRINTED = re.compile(
    rf"(?<![\w.,:/-]){_PROVINCE} (?i:{_NO_WORD}){_NO_MONTH}{_SERIES}(?!\w|[.,:/-]\d| ?(?:TL|GB|₺))"
)

_AS_TYPED = r"(?P<value>\d\d?[ .-]{0,2}[a-z]{1,3}[ .-]{0,2}\d{2,5})"
_IN_PART = r"(?P<value>(?:\d\d ?[a-z]{0,3} ?\d{0,3}[*-]{2,6}+ ?[a-z]{0,3} ?[\d*]{0,5}|[a-z]{2,3} ?\d{4}(?= plakali)))"
_PLATE = rf"(?:{_AS_TYPED}|{_IN_PART})"
_BEYOND_DOUBT = rf"(?P<value>{_PROVINCE}[ -]?{_NO_WORD}(?:[a-z][ -]?\d{{4}}|[a-z]{{2,3}}[ -]?\d{{2,4}}))"
_VEHICLE = r"(?:arac|araba|otobus|taksi|dolmus|minibus|kamyon|motosiklet|otomobil)"
_AND = r"(?: ve | ile |, ?)"

RULES = (
    Rule(
        "plak",
        Values("PLAKA", rf"plaka{SUFFIX}(?: {NUMBER_WORD})?{LINK}{_PLATE}(?:{_AND}{_BEYOND_DOUBT}){{0,5}}(?!\d)"),
        digits=2,
        after=50,
    ),
    Rule(
        "plak",
        Values(
            "PLAKA",
            rf"(?<=(?:{NUMBER_START}{_BEYOND_DOUBT}{_AND}){{0,5}}{NUMBER_START}{_PLATE} ?(?:resmi |olan )?)plaka",
        ),
        before=10,
    ),
    Rule(
        "arac arab otob taks dolm mini kamy moto otom",
        Values(
            "PLAKA",
            rf"(?<={NUMBER_START}{_BEYOND_DOUBT} ){_VEHICLE}|{_VEHICLE}{SUFFIX}{LINK}{_BEYOND_DOUBT}\b{NO_QUANTITY}",
        ),
        digits=2,
        before=2,
        after=20,
    ),
)


def find_plates(text: str) -> list[Span]:
    """The spans of plates that are written as they are printed, which need no cue."""
    return [Span(found.start(), found.end(), "PLAKA") for found in _AS_PRINTED.finditer(text)]
