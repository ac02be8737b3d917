"""Tell most Turkish texts with RE2 alone, so that few need their words weighed."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kalbur.text.batches import matches
from kalbur.text.familiar import LETTERS
from kalbur.text.languages import languages

_MAX_STARTS = 500  # more take longer to compile than they save
_OPENING = 160  # bytes. In a whole long text, two foreign words may begin as Turkish ones do
_GREETINGS = {"merh", "sela", "tese", "lutf", "sayg", "sayi", "iyi", "gunl", "guna", "eder"}  # visitors write these too
_NOTHING = ".^"  # never matches
_SPELLINGS = {plain: f"(?:{plain}|{marked})" for plain, marked in zip("cgiosu", "çğıöşü", strict=True)}


class SurelyTurkish:
    """Texts that open with two words that begin as a corpus's commonest do, and as no listed foreign word does.

    Capitalized words do not count, since they may be an address in a foreign text.
    """

    def __init__(self, beginnings: Sequence[str]) -> None:
        turkish, *others = (language.beginnings for language in languages().listed)
        international = [word[:LETTERS] for word in languages().international]
        telling = set(turkish).difference(_GREETINGS, international, *others)
        starts = [start for start in beginnings if start in telling and len(start) > 2][:_MAX_STARTS]
        small = _two_words(starts)
        self._patterns = [small, small.replace("i", "İ").upper()]

    def found_in(self, texts: pa.Array) -> np.ndarray:
        """Whether each text is one. If so, it has a word that begins as one of the corpus does."""
        openings = pc.binary_slice(texts.cast(pa.large_binary()), 0, _OPENING)
        found = np.zeros(len(texts), bool)
        for pattern in self._patterns:
            if not found.all():
                found[~found] = matches(openings.filter(~found), f"(?s){pattern}")
        return found


def _two_words(starts: Sequence[str]) -> str:
    long = _any_of([start for start in starts if len(start) == LETTERS])
    short = _any_of([start for start in starts if len(start) < LETTERS])
    return f"(?:^| )(?:{long}[^ ]*|{short}[,.]?) (?:.* )?(?:{long}|{short}[ ,.!?])"


def _any_of(starts: Sequence[str]) -> str:
    """Make the pattern of these beginnings, with or without Turkish letters."""
    spelt = ("".join(_SPELLINGS.get(letter, letter) for letter in start) for start in starts)
    return f"(?:{'|'.join(spelt) or _NOTHING})"
