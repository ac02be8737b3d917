"""Find e-mail addresses, also where they are mistyped or disguised."""

import re

from kalbur.text.masking.spans import Span

_PROVIDER = r"(?:(?:g|hot|proton)ma[iıİ]l|outlook|yahoo|yandex|[iıİ]cloud|mynet|w[iıİ]ndowsl[iıİ]ve)"
_DOT = r"(?: ?[.,] ?| nokta | dot | ?[(\[](?:nokta|dot)[)\]] ?)"
_ENDING = rf"{_DOT}(?:com|net|org|edu|gov)(?:{_DOT}tr\b)?"
_NAME = r"[\w.+\-\u0300-\u036f\u200b-\u200d]"
_EMAIL = re.compile(
    rf"(?<!{_NAME}){_NAME}++(?:'{_NAME}++)?(?:\*++{_NAME}*+){{0,3}}+(?:"
    rf"(?:[@＠]{{1,3}}|%40| ?[(\[{{](?:at|et|@)[)\]}}] ?)"
    rf"[\w\-\u0300-\u036f]++(?:(?:\.[\w-]++)*\.[^\W\d_]{{2,}}|{_ENDING})"
    rf"|\s?[@＠]\s?{_PROVIDER}(?:{_ENDING}|\.[a-z]{{2,3}}\b)"
    rf"|[@＠]{_PROVIDER}\w*+"
    rf"|\s?[@＠]\s[\w-]++(?:\.[\w-]++)*?{_ENDING}\b"
    rf"|\s[@＠][\w-]++(?=\.com\b){_ENDING}"
    rf"| (?:at|et) {_PROVIDER}{_ENDING})"
    # After a plain word, this would be a handle and the Turkish word "net".
    rf"|(?<!{_NAME})[^\W_]++[._]\w{_NAME}*+\s[@＠][\w-]++(?=\.(?:net|org|edu|gov)\b){_ENDING}",
    re.IGNORECASE,
)
# Cheap to search for, and false for the many rows that hold only a handle.
EMAIL_HINT = rf"(?i:\S@|@\s|@{_PROVIDER}|@[^@\s]+\.(?:com|net|org|edu|gov)|＠|%40|[ae]t[)\]}}]|[ae]t {_PROVIDER})"
_AT_SIGN = re.compile(r"[@＠%tT](?:(?<=[@＠])|(?<=%)40|(?<=[ (\[{][aeAE].)[ )\]}])")


def find_emails(text: str) -> list[Span]:
    """The spans of e-mail addresses."""
    if not (sign := _AT_SIGN.search(text)):
        return []
    start = text.rfind(" ", 0, max(0, sign.start() - 4)) + 1  # of the word before the first sign
    return [Span(email.start(), email.end(), "EPOSTA") for email in _EMAIL.finditer(text, start)]
