"""The text that is stored in the warehouse and that every model receives.

Each step runs in Python only on the rows, or pieces of long rows, that its RE2 hint picks, which are few.
"""

from collections.abc import Sequence

from kalbur.text.batches import matches
from kalbur.text.masking import mask
from kalbur.text.masking.emails import EMAIL_HINT
from kalbur.text.masking.names import NAME_HINT
from kalbur.text.masking.numbers import NUMBER_HINT
from kalbur.text.masking_rules import BUILT_IN, Masking
from kalbur.text.repair import REPAIR_HINT, repair


def clean(texts: Sequence[str], masking: Masking = BUILT_IN) -> list[str]:
    """Repair each text, then mask its personal data. Cleaning twice changes nothing."""
    cleaned = list(texts)
    hint = "" if masking.patterns else f"{REPAIR_HINT}|{EMAIL_HINT}|{NUMBER_HINT}|{NAME_HINT}"
    for place in matches(cleaned, hint).nonzero()[0].tolist():
        cleaned[place] = repair(cleaned[place])
        while (masked := mask(cleaned[place], masking)) != cleaned[place]:
            cleaned[place] = repair(masked)
    return cleaned
