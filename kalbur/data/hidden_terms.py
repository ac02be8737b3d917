"""Which stored terms a new masking rules out. A term such as "ayşe" has lost the context that masking goes by."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from kalbur.data.words import text_key
from kalbur.text import Masking, clean, mask

COMMON_TERM = 5  # in this many rows of one run, a term is no one's own


@dataclass(frozen=True)
class HiddenWords:
    """In how many stored texts the masking hides each word, and in how many it leaves it."""

    masking: Masking
    hidden: Counter[str]
    shown: Counter[str]

    def fewest_rows(self, term: str) -> float:
        """Tell how many rows must have had a term for it to stay: 0 if it is harmless, infinity if it is personal."""
        words = words_of(term)
        if mask(term, self.masking) != term or any(self.hidden[word] > self.shown[word] for word in words):
            return math.inf
        is_doubtful = any(self.hidden[word] or not self.shown[word] for word in words)
        return COMMON_TERM if is_doubtful else 0


def words_of(text: str) -> list[str]:
    """Find a text's words, folded and in lower case."""
    return re.findall(r"\w+", text_key(text))


def count_words(texts: Sequence[str], vocabulary: set[str], masking: Masking) -> HiddenWords:
    """Mask the texts, and count what becomes of the vocabulary's words."""
    found = HiddenWords(masking, Counter(), Counter())
    for text, masked in zip(texts, clean(texts, masking), strict=True):
        before = vocabulary.intersection(words_of(text))
        after = before if masked == text else before.intersection(words_of(masked))
        found.shown.update(after)
        found.hidden.update(before - after)
    return found
