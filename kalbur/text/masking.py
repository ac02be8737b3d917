"""Replace personal data with readable masks. Names and street addresses are not masked."""

import re
from collections.abc import Iterable

from kalbur.text.cues import REACH
from kalbur.text.digit_runs import Span
from kalbur.text.masking_rules import BUILT_IN, Masking
from kalbur.text.numbers import find_numbers

MASKS = ("TCKN", "TELEFON", "IBAN", "KART", "EPOSTA")

_PROVIDER = r"(?:(?:g|hot|proton)ma[iıİ]l|outlook|yahoo|yandex|[iıİ]cloud|mynet|w[iıİ]ndowsl[iıİ]ve)"
_DOT = r"(?: ?[.,] ?| nokta | dot | ?[(\[](?:nokta|dot)[)\]] ?)"
_ENDING = rf"{_DOT}(?:com|net|org|edu|gov)(?:{_DOT}tr\b)?"
_NAME = r"[\w.+\-\u0300-\u036f\u200b-\u200d]"
_EMAIL = re.compile(
    rf"(?<!{_NAME}){_NAME}++(?:'{_NAME}++)?(?:"
    rf"(?:[@＠]|%40| ?[(\[{{](?:at|et|@)[)\]}}] ?)[\w\-\u0300-\u036f]++(?:(?:\.[\w-]++)*\.[^\W\d_]{{2,}}|{_ENDING})"
    rf"|\s?[@＠]\s?{_PROVIDER}(?:{_ENDING}|\.[a-z]{{2,3}}\b)"
    rf"|[@＠]{_PROVIDER}\w*+"
    rf"|\s?[@＠]\s[\w-]++(?:\.[\w-]++)*?{_ENDING}\b"
    rf"|\s[@＠][\w-]++(?=\.com\b){_ENDING}"
    rf"| (?:at|et) {_PROVIDER}{_ENDING})",
    re.IGNORECASE,
)
# Cheap to search for, and false for the many rows that hold only a handle.
EMAIL_HINT = rf"(?i:\S@|@\s|@{_PROVIDER}|@[^@\s]+\.com|＠|%40|[ae]t[)\]}}]|[ae]t {_PROVIDER})"
_EMAIL_HINT = re.compile(EMAIL_HINT)

_PIECE_LENGTH = 500
# No address holds a space between two long words, and the words around a number count only within reach of it.
_CUT = rf" (?<=[a-zçğıöşü]{{6}} )(?=[a-zçğıöşü]{{6}})(?<=\D{{{REACH}}})(?=\D{{{REACH}}})"
_PIECE = re.compile(rf".{{{_PIECE_LENGTH}}}.*?{_CUT}|.+", re.DOTALL)


def mask(text: str, masking: Masking = BUILT_IN) -> str:
    """Mask identity numbers, phone numbers, IBANs, card numbers and e-mail addresses."""
    while (masked := mask_once(text, _EMAIL_HINT.search(text) is not None)) != text:
        text = masked
    return text


def mask_once(text: str, has_email_hint: bool) -> str:
    """One pass. What it hides can lay bare something else, so it must be repeated until nothing changes."""
    emails = _EMAIL.finditer(text) if has_email_hint else ()
    spans = [*(Span(*email.span(), "EPOSTA") for email in emails), *find_numbers(text)]
    spans.sort(key=lambda span: (span.start, -span.end))
    return _cover(text, spans) if spans else text


def pieces_of(text: str) -> list[str]:
    """A long text, cut where `mask_once` gives the same for the pieces as for the whole."""
    return _PIECE.findall(text) if len(text) > _PIECE_LENGTH else [text]


def _cover(text: str, spans: Iterable[Span]) -> str:
    """Hide every span. Where two readings of some digits overlap, both are hidden, so that no part of either shows."""
    pieces: list[str] = []
    hidden_to = named_to = 0
    for start, end, kind in spans:
        if start >= named_to:
            pieces += [text[hidden_to:start] if start >= hidden_to else " ", f"[{kind}]"]
            named_to = end
        hidden_to = max(hidden_to, end)
    return "".join(pieces) + text[hidden_to:]
