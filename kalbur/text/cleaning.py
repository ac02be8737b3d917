"""The text that is stored in the warehouse and that every model receives."""

from collections.abc import Sequence

from kalbur.text.batches import matches
from kalbur.text.masking import EMAIL_HINT, mask
from kalbur.text.numbers import NUMBER_HINT
from kalbur.text.repair import REPAIR_HINT, repair

_NEEDS_WORK = "|".join((REPAIR_HINT, EMAIL_HINT, NUMBER_HINT))


def clean(texts: Sequence[str]) -> list[str]:
    """Repair each text, then mask its personal data. Cleaning twice changes nothing."""
    needs_work = matches(texts, _NEEDS_WORK)  # one pass of RE2 clears most rows
    return [_clean(text) if needed else text for text, needed in zip(texts, needs_work, strict=True)]


def _clean(text: str) -> str:
    text = repair(text)
    while (masked := mask(text)) != text:
        text = repair(masked)
    return text
