"""Light preparation of a chunk: the characters between two spaces."""

import re

from kalbur.text.casing import fold
from kalbur.text.masking_rules import MASKS

_LETTER = "abcdefghijklmnopqrstuvwxyzçğıöşüABCDEFGHIJKLMNOPQRSTUVWXYZÇĞİÖŞÜ"
_MARK = ".,;:!?'’\"“”…()#*-"
# In RE2, which cannot refer back to a letter. No other chunk is changed by `lighten`.
LIGHT_HINT = "|".join(
    [
        f"[^{_LETTER}{_MARK}]",
        r"\.(?i:com|org|gov|edu|net)|(?i:www)",
        *(letter * 3 for letter in _LETTER),
        *(re.escape(mark) * 4 for mark in _MARK),
    ]
)

# Only these, since case is gone by now, and a subject's own [acil] is a word. So is the name of a user's mask.
_PLACEHOLDER = re.compile(rf"\[({'|'.join(MASKS)}|LINK|KISI|SAYI)\]", re.IGNORECASE)
_VARIABLE = re.compile(
    r"(?P<LINK>(?:https?://|(?<!\w)www\.)\S*[^\s.,;:!?)\"'”’]"
    r"|(?<![\w.@-])(?:[\w-]++\.){1,4}(?:com|org|gov|edu|net(?=\.tr|/)|ly(?=/)|co(?=/))(?:\.tr)?\b(?:/\S*)?)"
    r"|(?P<KISI>(?<!\w)@\w+)"
    # Hearts, emoticons, ratings and names such as 4.5G or A101 say more than a placeholder would.
    r"|(?<!\d)(?:</?3+|:3)(?!\d)|(?<![\w/.])(?:10|\d)/(?:10|5)(?![\w/])|(?<![\w.,])\d(?:[.,]5)?[gdk]\b"
    r"|(?P<SAYI>(?<!\w)\d++(?:[.,:/-]\d++)*+)",
    re.IGNORECASE,
)
_REPEAT = re.compile(r"(.)\1\1")
_LETTERS = re.compile(r"[^\W\d_]+")
_STRETCH = re.compile(r"(.)\1{2,}+")
_DOUBLE = re.compile(r"(.)\1++")
_SYMBOL_RUN = re.compile(r"(\W)\1{3,}+")


def lighten(chunk: str) -> str:
    """Turn links, handles and numbers into placeholders, and shorten what is stretched."""
    if not chunk.rstrip(".,!?").isalpha():
        chunk = _VARIABLE.sub(_placeholder, chunk)
    if _REPEAT.search(chunk):
        return _SYMBOL_RUN.sub(r"\1\1\1", _LETTERS.sub(_shorten, chunk))
    return chunk


def lighten_lower(chunk: str) -> str:
    """The same for lower-case text, in which placeholders are words."""
    return name_placeholders(lighten(chunk))


def name_placeholders(chunk: str) -> str:
    """Turn each [MASK] into _mask_, which any word tokenizer takes as one word of its own."""
    if "[" not in chunk:
        return chunk
    return " ".join(_PLACEHOLDER.sub(lambda found: f" _{fold(found[1]).lower()}_ ", chunk).split())


def _placeholder(found: re.Match[str]) -> str:
    return f"[{found.lastgroup}]" if found.lastgroup else found[0]


def _shorten(found: re.Match[str]) -> str:
    """Turkish never triples a letter. In a word stretched twice over, doubled letters are stretching too."""
    word, stretches = _STRETCH.subn(r"\1", found[0])
    if len(word) == 1:
        return found[0][:3]
    return _DOUBLE.sub(r"\1", word) if stretches > 1 else word
