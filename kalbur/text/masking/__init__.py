"""Replace personal data with readable masks. Each kind has a module that finds its spans."""

from kalbur.text.masking.masker import mask, mask_identifiers
from kalbur.text.masking.name_cells import looks_like_name

__all__ = ["looks_like_name", "mask", "mask_identifiers"]
