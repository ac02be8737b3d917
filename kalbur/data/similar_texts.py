"""Whether the text that is stored for an id, and the one that comes for it now, can be the same row's."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from kalbur.data.words import text_key
from kalbur.text.masking_rules import MASK

GRAM = 5
MIN_SHARED = 0.4
# A wrong encoding spoils the Turkish letters, so neither they nor the plain letters that they fold to are compared.
_NOT_COMPARED = re.compile(r"[^0-9abdefhj-nprtv-z]")


class Likeness:
    """Compares texts by their runs of letters, less those that most stored texts have, such as a web form's footer."""

    def __init__(self, stored: Sequence[str]) -> None:
        counts = Counter(gram for text in stored for gram in _grams(_skeleton(text)))
        self._boilerplate = {gram for gram, count in counts.items() if count > len(stored) / 2}

    def are_similar(self, stored: Iterable[str], new: Iterable[str]) -> list[bool]:
        """Tell for each pair whether much of either is in the other, as after an edit or a re-encoding."""
        return [
            self.is_within(one, other) or self.is_within(other, one) for one, other in zip(stored, new, strict=True)
        ]

    def is_within(self, part: str, whole: str) -> bool:
        """Tell whether much of one text is in the other."""
        wanted = _skeleton(part)
        if len(wanted) < GRAM:
            return wanted in _skeleton(whole)
        grams = _grams(wanted) - self._boilerplate or _grams(wanted)
        return len(grams & _grams(_skeleton(whole))) >= MIN_SHARED * len(grams)


def _grams(skeleton: str) -> set[str]:
    return {skeleton[start : start + GRAM] for start in range(len(skeleton) - GRAM + 1)}


def _skeleton(text: str) -> str:
    return _NOT_COMPARED.sub("", text_key(MASK.sub("", text)))
