"""Gather the spans of every kind, and cover them."""

from kalbur.text.masking.allowed import Allowed
from kalbur.text.masking.emails import find_emails
from kalbur.text.masking.names import find_names
from kalbur.text.masking.numbers import find_numbers
from kalbur.text.masking.patterns import find_patterns
from kalbur.text.masking.spans import Span, cover
from kalbur.text.masking_rules import BUILT_IN, Masking

_MAX_PASSES = 32


def mask(text: str, masking: Masking = BUILT_IN) -> str:
    """Mask the personal data of one text."""
    passes = 0
    while spans := _spans(text, masking):
        passes += 1
        if passes > _MAX_PASSES:  # a pattern that matches next to its own mask would creep along the text
            spans = [span._replace(end=len(text)) for span in spans]
        text = cover(text, spans)
    return text


def mask_identifiers(text: str) -> str:
    """Mask only identity, phone and card numbers, IBANs and e-mail addresses, as labels and headers need."""
    while spans := [*find_emails(text), *find_numbers(text)]:
        text = cover(text, spans)
    return text


def _spans(text: str, masking: Masking) -> list[Span]:
    allowed = Allowed(text, masking.allow)
    spans = [*find_patterns(text, masking.patterns), *find_emails(text), *find_numbers(text)]
    return [*allowed.outside(spans), *find_names(allowed.blanked())]
