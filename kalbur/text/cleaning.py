"""The text that is stored in the warehouse and that every model receives."""

from collections.abc import Sequence

from kalbur.text.masking import mask
from kalbur.text.repair import repair


def clean(texts: Sequence[str]) -> list[str]:
    """Repair each text, then mask its personal data. Cleaning twice changes nothing."""
    return [_clean(text) for text in texts]


def _clean(text: str) -> str:
    text = repair(text)
    while (masked := mask(text)) != text:
        text = repair(masked)
    return text
