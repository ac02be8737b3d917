"""Text in lower-case ASCII, one character for each of the original, so that a place in one is a place in the other."""

from functools import cache
from typing import NamedTuple
from unicodedata import normalize

OTHER = "~"  # stands for any character that no rule reads
_ALPHABET = 0x2100  # every character from here on is OTHER
_SPECIAL = {
    "i": "ı",
    "o": "øØ",
    "l": "łŁ",
    "d": "đĐ",
    "s": "ß",
    "a": "æÆ",
    "'": "’‘`´",
    '"': "“”«»",
    "-": "–—",
    "*": "•",
}


class Row(NamedTuple):
    """A text as it was written, and in plain form."""

    text: str
    plain: str


def plain(text: str) -> str:
    """The text in lower-case ASCII, at the same length."""
    return text.translate(plain_characters()).encode("ascii", "replace").decode().replace("?", OTHER)


@cache
def plain_characters() -> str:
    """What each character becomes, by its code. The last entry also serves all higher codes."""
    special = {character: base for base, characters in _SPECIAL.items() for character in characters}
    return "".join(special.get(character) or _base(character) for character in map(chr, range(_ALPHABET))) + OTHER


def _base(character: str) -> str:
    if character.isspace():
        return "\n" if character in "\n\r" else " "
    base = normalize("NFD", character)[0].lower()
    return base if base.isascii() and base.isprintable() and base != "?" else OTHER
