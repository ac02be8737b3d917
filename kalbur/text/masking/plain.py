"""Text in lower-case ASCII, one character for each of the original, so that a place in one is a place in the other."""

from functools import cache
from unicodedata import normalize

OTHER = "~"  # what no rule reads
ALPHABET = 0x2100  # characters from here on are all OTHER
_SPECIAL = dict(zip("ıİøØłŁđĐßæÆ’‘`´“”–—•", "iioollddsaa''''\"\"--*", strict=True))


def plain(text: str) -> str:
    """The text in lower-case ASCII, at the same length."""
    return text.translate(plain_characters()).encode("ascii", "replace").decode().replace("?", OTHER)


@cache
def plain_characters() -> str:
    """What each character of the alphabet becomes."""
    return "".join(_plain_character(chr(code)) for code in range(ALPHABET))


def _plain_character(character: str) -> str:
    if character.isspace():
        return "\n" if character in "\n\r" else " "
    base = _SPECIAL.get(character) or normalize("NFD", character)[0].lower()
    return base if base.isascii() and base.isprintable() and base != "?" else OTHER
