"""Finding words and changing their case."""

import re

from kalbur.text import fold, lower
from kalbur.text.casing import capitalize

WORD = re.compile(r"(?<![^\s(\"])[^\W\d_]{3,}(?![^\s.,;:!?)\"])")  # not a placeholder, a tag or a stem before '


def text_key(text: str) -> str:
    """What twins share: the text in lower case, without Turkish letters, singly spaced."""
    return " ".join(fold(lower(text)).split())


def capitals(text: str) -> str:
    """Upper case, with i as İ and ı as I."""
    return text.replace("i", "İ").upper()


def in_case_of(model: str, word: str) -> str:
    """A lower-case word, written in capitals or with a capital if `model` is."""
    if model.isupper():
        return capitals(word)
    return capitalize(word) if model[:1].isupper() else word
