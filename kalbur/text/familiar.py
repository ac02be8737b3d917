"""Whether a text has anything in common with those that a model learned from.

Character n-grams and subwords find something in any string, so a model cannot tell gibberish by itself.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from kalbur.text.batches import matches, split
from kalbur.text.casing import fold_composed
from kalbur.text.masking_rules import MASK_NAME
from kalbur.text.words import EMOJI

if TYPE_CHECKING:
    import numpy as np

LETTERS = 4
_COMMONEST = 200
# Masks, handles and links match first, and do not count.
_WORD = re.compile(rf"\[{MASK_NAME}\]['’]?\w*|@\w+|(?i:https?://|www\.)\S*|([^\W\d_]{{2,}}|{EMOJI})")


class Beginnings:
    """How the words of a corpus begin, folded and the commonest first. An emoji is a word."""

    def __init__(self, listed: Sequence[str]) -> None:
        self.listed, self._known = list(listed), frozenset(listed)
        plain = [start for start in listed[:_COMMONEST] if start.isascii()]
        words = (f"{start}[a-zçğıöşü]*" if len(start) == LETTERS else start for start in plain)
        self._surely_known = f"(?:^| )(?:{'|'.join(words)})[ ,]" if plain else r"\z."

    @classmethod
    def learn(cls, corpus: Sequence[str]) -> Beginnings:
        import numpy as np

        chunks, counts = split(corpus), Counter[str]()
        uses = np.bincount(chunks.chunk, minlength=len(chunks.distinct)).tolist()
        for chunk, count in zip(chunks.distinct.to_pylist(), uses, strict=True):
            for start in _beginnings(chunk):
                counts[start] += count
        return cls(sorted(counts, key=lambda start: (-counts[start], start)))

    def found_in(self, texts: Sequence[str]) -> np.ndarray:
        """Whether each text has a word that begins as one of the corpus does. With no corpus, all pass."""
        found = matches(texts, self._surely_known if self._known else "")  # one pass of RE2 settles most rows
        for place in (~found).nonzero()[0].tolist():
            found[place] = not self._known.isdisjoint(_beginnings(texts[place]))
        return found


def _beginnings(text: str) -> Iterator[str]:
    return (fold_composed(found[1][:LETTERS]).lower() for found in _WORD.finditer(text) if found[1])
