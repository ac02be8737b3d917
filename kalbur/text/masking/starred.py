"""Find cards, IBANs, phone and identity numbers that the writer hid in part."""

import re

from kalbur.text.masking.cues import ORDER, named_after, named_before
from kalbur.text.masking.spans import Span

STARRED_HINT = r"[0-9][ .)*•xX-]*[*•xX]{2}|[*•xX]{2}[ .)*•xX-]*[0-9]"

_SYMBOL = r"[0-9*•xX]"
_NO_QUANTITY = r"(?![,/:]\d|\.\d\d?\b| ?(?:(?i:tl|lira|gb|kez|gün|gun)|₺))"
# It opens with a symbol, which is quick to search for. A star or an x that ends a word opens no number.
_FIRST_SYMBOL = rf"{_SYMBOL}(?:(?<=\d)|(?<![^\W\d].)(?<![*•].))"
_GAP = r"(?:[ .-]|\) ?)(?!\d [^\W\dxX])"
_RUN = re.compile(rf"{_FIRST_SYMBOL}{_SYMBOL}*+(?:{_GAP}{_SYMBOL}++{_NO_QUANTITY})*+")
_STARS = re.compile(r"[*•xX]{2}")
_COUNTRY = re.compile(r"(?i)(?<![^\W\d])tr ?$")
_PHONE_START = re.compile(r"5|90|0[2-58]")
_MIN_SYMBOLS = 9
_MAX_SYMBOLS = 34
_MAX_PHONE_SYMBOLS = 14


def find_starred(text: str) -> list[Span]:
    """The spans of numbers with stars or x's in place of some digits."""
    runs = (run for run in _RUN.finditer(text) if len(run[0]) >= _MIN_SYMBOLS and _STARS.search(run[0]))
    return [span for run in runs if (span := _span(run))]


def _span(run: re.Match[str]) -> Span | None:
    text = run.string
    start, end = run.span()
    symbols = "".join(re.findall(_SYMBOL, run[0]))
    digits = sum(map(str.isdigit, symbols))
    is_emphasis = not symbols[0].isdigit() and not symbols[-1].isdigit()
    if country := _COUNTRY.search(text, max(0, start - 3), start):
        return Span(country.start(), end, "IBAN") if digits >= 2 else None
    if digits < 4 or is_emphasis or not _MIN_SYMBOLS <= len(symbols) <= _MAX_SYMBOLS:
        return None
    kind = _kind(symbols, named_before(text, start) or named_after(text, end))
    return Span(start, end, kind) if kind else None


def _kind(symbols: str, cue: str | None) -> str | None:
    if cue:
        return None if cue == ORDER else cue
    if _PHONE_START.match(symbols) and (len(symbols) <= _MAX_PHONE_SYMBOLS or symbols.startswith("0")):
        return "TELEFON"
    if len(symbols) == 11:
        return "TCKN"
    return "KART" if len(symbols) >= 12 else None
