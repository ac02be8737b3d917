"""The text that is stored in the warehouse and that every model receives.

Each step runs in Python only on the rows, or pieces of long rows, that its hint picks, which are few.
"""

from collections.abc import Sequence
from itertools import compress

from kalbur.text.batches import matches
from kalbur.text.masking.by_shape import SHAPE_HINT
from kalbur.text.masking.masker import mask_all
from kalbur.text.masking_rules import BUILT_IN, Masking
from kalbur.text.repair import REPAIR_HINT, repair


def clean(texts: Sequence[str], masking: Masking = BUILT_IN) -> list[str]:
    """Repair each text, then mask its personal data. Cleaning twice changes nothing."""
    originals = list(texts)
    cleaned = list(map(_simply_mended, originals))
    hinted = matches(cleaned, f"{REPAIR_HINT}|{SHAPE_HINT}").nonzero()[0].tolist()
    damaged = _where(REPAIR_HINT, cleaned, hinted)
    for place in damaged:
        cleaned[place] = repair(originals[place])
    masked = mask_all(cleaned, masking, hinted)
    for place, text in masked.items():
        cleaned[place] = text
    for place in _where(REPAIR_HINT, cleaned, [place for place in damaged if place in masked]):
        if (repaired := repair(cleaned[place])) != cleaned[place]:  # each can lay bare work for the other
            [cleaned[place]] = clean([repaired], masking)
    return cleaned


def _simply_mended(text: str) -> str:
    """Mend the two commonest faults, as `repair` would if they are all. After â, a hard space may be misread UTF-8."""
    if "\xa0" in text:  # one character is far quicker to search for than two
        if "â\xa0" in text:
            return text
        text = text.replace("\xa0", " ")
    return text.replace("i\u0307", "i") if "\u0307" in text else text


def _where(hint: str, texts: list[str], places: list[int]) -> list[int]:
    """Those of the places whose text holds the hint."""
    return list(compress(places, matches([texts[place] for place in places], hint).tolist())) if places else []
