"""Finds negation by its spelling alone, since noisy and generated words are in no dictionary.

It errs towards finding too much, which only costs a generated row.
"""

import re

from kalbur.data.words import text_key

_NEGATION = re.compile(
    r"\b(?:degil|deil|yok|hicbir|hic\b|asla\b|hayir\b)"
    r"|(?<=\w\w)m(?:[iu]yo|[ae](?:z|d[iu]|d[ae]n|y[ae]|yi[nzmp]|mis|s[ae]|sin\b|m[ae]|m\b|\b))"
    r"|(?<=\w\w)s[iu]z"
)


def count_negations(text: str) -> int:
    """Negating words (değil, yok, hiç), negative verbs (gelmedi, gelmiyor) and privatives (ilgisiz)."""
    return len(_NEGATION.findall(text_key(text)))
