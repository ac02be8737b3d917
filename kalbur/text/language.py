"""Whether a text is in a language that a model can read: Turkish, or whatever its corpus is written in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kalbur.text.batches import matches
from kalbur.text.familiar import LETTERS
from kalbur.text.words import have_turkish_letters

if TYPE_CHECKING:
    import numpy as np

_ENGLISH = ("the", "and", "is", "was", "my", "you", "your", "this", "have", "with", "for", "please")


class Language:
    """The language of a corpus, known from how its words begin."""

    def __init__(self, beginnings: Sequence[str]) -> None:
        known = frozenset(beginnings)
        unseen = [word for word in _ENGLISH if word[:LETTERS] not in known]
        self._foreign = rf"(?i)\b(?:{'|'.join(unseen)})\b" if known and unseen else r"\z."

    def is_used_in(self, texts: Sequence[str]) -> np.ndarray:
        """Whether each text has Turkish letters, or none of the English words that the corpus lacks."""
        used: np.ndarray = have_turkish_letters(texts) | ~matches(texts, self._foreign)
        return used
