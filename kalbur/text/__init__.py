"""Turkish text: repair, masking of personal data, and the preparations that a model stores with itself."""

from kalbur.text.casing import fold, lower
from kalbur.text.cleaning import clean
from kalbur.text.masking import looks_like_name, mask, mask_identifiers
from kalbur.text.masking_rules import BUILT_IN, Masking
from kalbur.text.preparation import PREPARATIONS, Preparation
from kalbur.text.stop_words import STOP_WORDS

__all__ = [
    "BUILT_IN",
    "PREPARATIONS",
    "STOP_WORDS",
    "Masking",
    "Preparation",
    "clean",
    "fold",
    "looks_like_name",
    "lower",
    "mask",
    "mask_identifiers",
]
