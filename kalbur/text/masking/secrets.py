"""Find passwords, PINs and one-time codes."""

import re

from kalbur.text.masking.cued import (
    LINK,
    NO_DATE,
    NO_QUANTITY,
    NUMBER_START,
    NUMBER_WORD,
    NUMBERED,
    SUFFIX,
    Rule,
    Values,
)
from kalbur.text.masking.lexicon import is_ordinary
from kalbur.text.masking.plain import Row
from kalbur.text.masking.spans import Span

_PASSWORD = rf"(?:(?:sifre(?!siz|li\b|len)|parola){SUFFIX}|(?:pin|puk|otp)2?(?:'?[iu][a-z]{{0,5}})?\b|passw(?:or)?d\b)"
_CODE = rf"kod(?!la[mny]){SUFFIX}"
_PURPOSE = (
    r"(?:sms|mesaj|dogrula|onay|aktivasyon|guvenlik|giris|erisim|kurtarma|kullanimlik|gelen|gonderilen|3d|haneli)"
)
_OTHER_CODE = (
    r"(?:hata|ariza|siparis|takip|kargo|gonderi|urun|posta|indirim|kampanya|kupon|iade|referans|islem|sube|alan|stok"
    r"|basvuru|talep|hat|durak|bayi|model|hediye|promosyon|uyari)"
)
_IS_ONE_TIME = rf"(?<=\b{_PURPOSE}[a-z']{{0,12}} (?:[a-z]{{1,15}} ){{0,2}})(?<!\b{_OTHER_CODE} )"
_VERB = r"(?: (?:geldi|geliyor|gonderildi|girdim|belirledim|yaptim|degistirdim))?"

_DIGITS = r"(?:\d{3}[ -]\d{3}|\d\d(?: \d\d){1,3}|\d(?: \d){3,7}|\d{4,10})"
_CHARACTER = r"""[^\s,;"'()\[\]]"""
_LAST_CHARACTER = r"""[^\s,;"'()\[\].:]"""
_MIXED = rf"(?={_CHARACTER}{{0,40}}\d)(?=[\d.:/-]{{0,40}}+{_LAST_CHARACTER}){_CHARACTER}{{3,63}}{_LAST_CHARACTER}"
_NO_GLUED_UNIT = r"(?!\d{1,5}(?:tl|gb|dk|kez|kere|defa|gun|haneli|saat|[dg]\b)|4[.,]5g|https?:|www\.)"
_NO_SHORT_NUMBER = r"(?![' ]?y?[ae] (?!degis|cevir|guncel))"  # which one texts for a code
_SECRET = rf"{NO_DATE}{_NO_GLUED_UNIT}(?P<value>{_MIXED}|{_DIGITS}{NO_QUANTITY}{_NO_SHORT_NUMBER})"
_SECRETS = rf"{_SECRET}(?:(?: ve | veya | ya da | yerine ){_SECRET})?"
_NUMBER_FIRST = rf"{NUMBER_START}(?P<value>(?!(?:19|20)\d\d )\d{{4,8}}|\d{{3}} \d{{3}})"
_FOR = rf"(?:(?:sms |tek )?{_PURPOSE}[a-z]{{0,4}} )?"
_WHICH_IS = rf"""["']? (?:olan|seklinde(?:ki)?|diye|{NUMBERED}) (?:[a-z]{{1,15}} ){{0,2}}"""
_WHOLE_WORD_FIRST = rf"(?<!{_CHARACTER})(?P<value>(?=\S{{0,40}}\d){_CHARACTER}{{4,40}})"

_TOLD = (
    rf"(?<!\b{_OTHER_CODE} )(?:{_PASSWORD}|{_CODE})(?:,? [a-z]{{1,15}}){{1,5}} (?P<value>\d{{4,8}})"
    r"(?:'[a-z]{1,3})? (?:diye|olarak|seklinde|dedim|soyledim|girdim|yaptim)"
)

_SPELT = re.compile(
    r"""(?:sifre|parola)[a-z]{0,6}(?: ?[:=] ?["']?| ["']|(?<=m) (?=\S{4,40} (?:idi|olarak|oldugu)))"""
    r"""(?P<value>[a-z][^\s,;"'()\[\]]{2,62}[^\s,;"'()\[\].:])"""
)


def _spelt_password(row: Row, start: int) -> list[Span]:
    """A password with no digit, which a colon or quotes set off."""
    found = _SPELT.match(row.plain, start)
    if not found or is_ordinary(found["value"].rstrip("!~")):
        return []
    return [Span(found.start("value"), found.end("value"), "SIFRE")]


_PASSWORD_STEMS = "sifr paro pin pini puk puku otp pass"
_CODE_STEMS = "kod kodu kodl"
RULES = (
    Rule(
        _PASSWORD_STEMS,
        Values("SIFRE", rf"{_PASSWORD}(?: ?(?:{_CODE}|{NUMBER_WORD}))?{_VERB}{LINK}{_SECRETS}"),
        after=80,
    ),
    Rule(
        _PASSWORD_STEMS,
        Values(
            "SIFRE", rf"(?:(?<={_WHOLE_WORD_FIRST}{_WHICH_IS})|(?<={_NUMBER_FIRST} {_FOR})(?![a-z]++ yaz)){_PASSWORD}"
        ),
        before=70,
    ),
    Rule(  # a user name and a password, as two values after both cues
        _PASSWORD_STEMS,
        Values("SIFRE", rf"(?<= ve ){_PASSWORD} ?[:=] ?\S{{3,40}}(?: ?[/,-] ?| ve | ){_SECRET}"),
        after=100,
    ),
    Rule("sifr paro", _spelt_password, digits=0),
    Rule(_CODE_STEMS, Values("SIFRE", rf"{_IS_ONE_TIME}{_CODE}{_VERB}{LINK}{_SECRETS}"), after=60),
    Rule(
        _CODE_STEMS,
        Values("SIFRE", rf"(?<!\b{_OTHER_CODE} ){_CODE}{LINK}(?P<value>{_DIGITS})[a-z']{{0,4}} (?:olarak )?g[ei][lr]"),
        after=40,
    ),
    Rule(
        _CODE_STEMS,
        Values(
            "SIFRE",
            rf"(?<={_NUMBER_FIRST}(?: olan| {NUMBERED})? {_FOR})"
            rf"(?:{_IS_ONE_TIME}{_CODE}|(?<=\b{_PURPOSE}[a-z]{{0,4}} [\d ]{{5,9}}){_CODE}"
            rf"|{_CODE} (?:gir|yaz|paylas|soyle))",
        ),
        digits=3,
        before=50,
    ),
    Rule(f"{_PASSWORD_STEMS} {_CODE_STEMS}", Values("SIFRE", _TOLD), digits=4, after=60),
)
