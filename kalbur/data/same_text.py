"""Whether the text that is stored for an id, and the one that comes for it now, are the same row's."""

import re
from difflib import SequenceMatcher

from kalbur.data.words import text_key

MASK = re.compile(r"\[[A-Z][A-Z0-9_]*\]")
GRAM = 5
MIN_SHARED = 0.4
# A wrong encoding spoils the Turkish letters, so neither they nor the plain letters that they fold to are compared.
_NOT_COMPARED = re.compile(r"[^0-9abdefhj-nprtv-z]")


def is_similar(stored: str, new: str) -> bool:
    """Tell whether much of either text is in the other, as after an edit, a re-encoding or an added title."""
    return is_within(stored, new) or is_within(new, stored)


def is_within(part: str, whole: str) -> bool:
    """Tell whether much of one text is in the other."""
    wanted = _skeleton(part)
    present = _grams(_skeleton(whole))
    if len(wanted) < GRAM:
        return wanted in _skeleton(whole)
    grams = _grams(wanted)
    return len(grams & present) >= MIN_SHARED * len(grams)


def is_same_but_for_masks(stored: str, new: str) -> bool:
    """Tell whether two texts differ only where one of them has a mask, as one text does under two maskings."""
    old_words = stored.split()
    new_words = new.split()
    for change, *places in SequenceMatcher(None, old_words, new_words).get_opcodes():
        differing = old_words[places[0] : places[1]] + new_words[places[2] : places[3]]
        if change != "equal" and not any(map(MASK.search, differing)):
            return False
    return True


def _grams(skeleton: str) -> set[str]:
    return {skeleton[start : start + GRAM] for start in range(len(skeleton) - GRAM + 1)}


def _skeleton(text: str) -> str:
    return _NOT_COMPARED.sub("", text_key(MASK.sub("", text)))
