"""Turkish casing and folding. Python's own `lower` and `upper` get İ and I wrong."""

from unicodedata import normalize

_SHORT = 24
_PLAIN_LETTERS = tuple(zip("çğıöşüâîûÇĞİÖŞÜÂÎÛ", "cgiosuaiuCGIOSUAIU", strict=True))
_PLAIN_TABLE = {code: code for code in range(128)} | {ord(marked): ord(plain) for marked, plain in _PLAIN_LETTERS}


def compose(text: str) -> str:
    """NFC, less the second dot that a non-Turkish `lower` leaves on İ."""
    return normalize("NFC", text).replace("i\u0307", "i")


def lower(text: str) -> str:
    """Lower-case by Turkish rules: İ becomes i, and I becomes ı."""
    return compose(text).replace("İ", "i").replace("I", "ı").lower()


def capitalize(text: str) -> str:
    """Raise the first letter by Turkish rules, and leave the rest."""
    return text[:1].replace("i", "İ").upper() + text[1:]


def fold(text: str) -> str:
    """Turn Turkish letters and circumflexed vowels into ASCII, keeping case."""
    return text if text.isascii() else fold_composed(compose(text))


def fold_composed(text: str) -> str:
    """`fold`, for text that is known to be in NFC."""
    if len(text) < _SHORT:
        return text.translate(_PLAIN_TABLE)
    for marked, plain in _PLAIN_LETTERS:  # on long text, several times faster than translate
        text = text.replace(marked, plain)
    return text
