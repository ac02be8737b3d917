"""What the words around a number call it."""

import re

from kalbur.text.casing import fold

ORDER = "order"

REACH = 40
_NAMES = (
    rf"(?:(?P<{ORDER}>(?:siparis|takip|kargo|gonderi|referans|basvuru|fatura)[a-z]*(?= (?:no|numara|kod))|siparis)"
    r"|(?P<TCKN>t\.? ?c(?:kn|no|m|'[a-z]+)?\b|(?<!vergi )kimli[kg])"
    r"|(?P<TELEFON>(?:tel|tlf|gsm|cep|fax)(?:no)?\b|telefon|cebim|whatsapp|faks|irtibat|hatt)"
    r"|(?P<KART>kart)|(?P<IBAN>iban))"
)
_NUMBER_WORD = r"(?:no|nosu|nom|num|numara[a-z]*|kod[a-z]*)\b"
_FILLER = r"(?: (?:su sekilde(?:dir)?|sudur|soyle|ise|de|da|olan|asagidaki gibi(?:dir)?))?"
_BEFORE = re.compile(
    rf"(?<![a-z\[])(?=[bcfghikrstw]){_NAMES}[a-z]*+(?:[\s.:]*+{_NUMBER_WORD})?{_FILLER}[\s.:;=#(\-]*+$"
)
_AFTER = re.compile(rf"\s?(?:(?:no'?\s?lu|numarali)\s(?:[a-z]+\s)?|(?=t\.? ?c)){_NAMES}")
_PHONE_WORD = re.compile(r"\b(?:tel\b|tlf|telefon|numara|hat\b|hatt|sabit|ara(?:yin|yab|r mi)|ulas(?:in|ab))")


def named_before(text: str, start: int) -> str | None:
    """The kind of number that the words up to `start` announce, as in "TC kimlik no:"."""
    found = _BEFORE.search(fold(text[max(0, start - REACH) : start]).lower())
    return found.lastgroup if found else None


def named_after(text: str, end: int) -> str | None:
    """The kind of number that the words from `end` point back to, as in "numaralı hattım"."""
    found = _AFTER.match(fold(text[end : end + REACH]).lower())
    return found.lastgroup if found else None


def mentions_phone(text: str, start: int, end: int) -> bool:
    """Whether a word for a phone stands near. That is enough for digits that also begin with an area code."""
    return _PHONE_WORD.search(fold(text[max(0, start - REACH) : end + REACH]).lower()) is not None
