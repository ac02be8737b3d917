"""Turkish casing and folding. Python's own `lower` and `upper` get İ and I wrong."""

from unicodedata import normalize

_PLAIN_LETTERS = tuple(zip("çğıöşüâîûÇĞİÖŞÜÂÎÛ", "cgiosuaiuCGIOSUAIU", strict=True))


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
    if text.isascii():
        return text
    text = compose(text)
    for marked, plain in _PLAIN_LETTERS:  # several times faster than str.translate
        text = text.replace(marked, plain)
    return text
