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
    cleaned = list(texts)
    hinted = matches(cleaned, f"{REPAIR_HINT}|{SHAPE_HINT}").nonzero()[0].tolist()
    damaged = list(compress(hinted, matches([cleaned[place] for place in hinted], REPAIR_HINT).tolist()))
    for place in damaged:
        cleaned[place] = repair(cleaned[place])
    masked = mask_all(cleaned, masking, hinted)
    for place, text in masked.items():
        cleaned[place] = text
    for place in masked.keys() & damaged:
        if (repaired := repair(cleaned[place])) != cleaned[place]:  # each can lay bare work for the other
            [cleaned[place]] = clean([repaired], masking)
    return cleaned
