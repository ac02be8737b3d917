"""Format 1's cleaning: repair, then masks for identity, phone and card numbers, IBANs and e-mail addresses."""

import re
from collections.abc import Iterable, Sequence

from kalbur.format_1.digit_runs import Span
from kalbur.format_1.numbers import NUMBER_HINT, find_numbers
from kalbur.text.batches import matches
from kalbur.text.repair import REPAIR_HINT, repair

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


def clean(texts: Sequence[str]) -> list[str]:
    """Repair and mask each text, as format 1 did."""
    cleaned = list(texts)
    for place in matches(cleaned, REPAIR_HINT).nonzero()[0].tolist():
        cleaned[place] = repair(cleaned[place])
    for place in matches(cleaned, f"{EMAIL_HINT}|{NUMBER_HINT}").nonzero()[0].tolist():
        while (masked := _mask(cleaned[place])) != cleaned[place]:
            cleaned[place] = repair(masked)
    return cleaned


def _mask(text: str) -> str:
    """Mask until nothing changes, since what is hidden can lay bare something else."""
    while True:
        emails = _EMAIL.finditer(text) if _EMAIL_HINT.search(text) else ()
        spans = [*(Span(*email.span(), "EPOSTA") for email in emails), *find_numbers(text)]
        if not spans:
            return text
        text = _cover(text, sorted(spans, key=lambda span: (span.start, -span.end)))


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
