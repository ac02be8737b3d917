"""Find addresses that lead to a door. A district stays, and so does a street that is only the subject."""

import re
from functools import cache

import regex

from kalbur.text.masking.cued import MONTH_NAME, NO_QUANTITY, NUMBERED, Rule
from kalbur.text.masking.lexicon import lexicon
from kalbur.text.masking.plain import Row
from kalbur.text.masking.spans import Span

_WORD_END = r"(?![a-z])\.?"
_QUARTER = rf"(?:mahalle(?:si)?|mah|mh|koyu){_WORD_END}"
_STREET = rf"(?:soka(?:k|gi)|sok|sk|cadde(?:si)?|cad|cd|bulvari?|bulv|blv|cikmazi|meydani|yolu|asfalti){_WORD_END}"
_BUILDING = (
    rf"(?:apartmani?|apt|ap|sitesi|sit|evleri|konutlari|rezidans|residence|plaza|is ?hani|lojmanlari){_WORD_END}"
)
_PLACE = rf"(?:(?P<quarter>{_QUARTER})|(?P<street>{_STREET})|(?P<building>{_BUILDING}))"
_GAP = r"[\s,;:/()-]{0,4}+"
_JOINING_WORD = r"(?:ve|ile|bu|su|bir|her|ayni|olan|bulunan|icin|ama|gibi|web|internet|no)"
_NO_NAME = rf"(?!(?:{_JOINING_WORD}|[a-z]{{2,20}}(?:[dt][ae]ki|[iu]yor[a-z]*))\b)"
_NAME = rf"(?:{_NO_NAME}(?:[a-z][a-z*]{{0,24}}+|\d{{1,5}}+(?:/\d{{1,3}})?+)\.?+ ?+){{1,4}}?(?<![a-z])"

_FIGURE = rf"\d{{1,4}}+{NO_QUANTITY}(?:[a-z](?![a-z]))?(?: ?[/-] ?(?:\d{{1,4}}|[a-z]\d?)(?![a-z\d])){{0,2}}"
_IS = r"[ .:=]{0,3}+"
_NO = rf"(?:no|nu|numara(?:si|m)?)(?:{_IS})"
_DOOR = rf"(?:(?:(?:ic |dis )?kapi |bina |ev )?{_NO}{_FIGURE}|(?:daire(?:si|m)?|d|da|dr){_IS}(?:{_NO})?{_FIGURE})"
_NUMBERED_HOME = rf"{NUMBERED}(?= (?:bina|ev|daire|apart|adres|kapi|dukkan))"
_DOOR_AFTER = rf"{_FIGURE}\.? ?(?:{_NUMBERED_HOME}|(?:numara(?:da|daki|dayim)?|no)\b(?![ .:]{{0,3}}\d| lu))"
_FLOOR = rf"(?:(?:kat|k){_IS}{_FIGURE}|\d\d?\.? ?kat\b|(?:zemin|giris|bodrum) kat\b)"
_BLOCK = rf"(?:(?:[a-z]-?\d{{0,2}}|\d{{1,3}}\.?)[ -]?(?:blok|etap|kisim)\b|blok{_IS}(?:[a-z]\d?|\d{{1,3}})\b)"
_BARE_FIGURE = r"(?:\d{1,3} ?/ ?(?:\d{1,3}|[a-z])\b(?![/.]\d)|\d{1,3}(?=,? ?(?:$|\n|daire|kat|d:)))"
_BARE_DOOR = rf"(?=\d)(?<=(?:{_STREET}|{_BUILDING}) ?){_BARE_FIGURE}"
_PART = rf"(?:(?P<door>{_DOOR}|{_DOOR_AFTER}|{_BARE_DOOR})|(?P<inside>{_FLOOR}|{_BLOCK})|{_NAME}{_PLACE})"
_FROM_A_PLACE = rf"{_PLACE}(?:(?:[' ]?n?[dt][ae](?:ki)?(?= {_NO}))?{_GAP}{_PART}){{0,9}}"
_INSIDE_BEFORE = rf"(?<=(?<![a-z\d])(?P<start>{_BLOCK}|{_FLOOR}|{_NO}{_FIGURE}){_GAP})"
_FROM_A_DOOR = rf"(?={_DOOR})(?:{_INSIDE_BEFORE})?(?:{_GAP}{_PART}){{1,5}}"

_SURE_DOOR = re.compile(r"(?:daire|kapi|bina) ?(?:no|numara|:)|daire \d++(?! [a-z]{2}| \[adres)|daire \d++'?[dt][ae]")
_WORD_BEFORE = re.compile(r"(?<![a-z\d*])([a-z][a-z*]*+|\d{1,5}(?:/\d{1,3})?)\.? ?$")
_OPENS_A_NAME = re.compile(r"sehit|mimar|gazi|yeni|eski|buyuk|kucuk|asagi|yukari|dr|prof|[a-z]\*+")
_NEEDS_A_NUMBER = re.compile(rf"{MONTH_NAME}|yil")
_IS_NO_NAME = re.compile(rf"(?!{_NO_NAME})")
_GIVEN_AS_ADDRESS = re.compile(r"\b(?:adres(?:im|imiz)\b|ikametgah)[^.\n]*$")
_ANY_PLACE = re.compile(rf"(?<![a-z])(?:{_QUARTER}|{_STREET})")
_CUE = re.compile(r"(?:adres(?:im|imiz)|apartmani?|apt)\b|ikametgah")
_REACH = 60

_compiled = cache(regex.compile)


def _from_a_place(row: Row, start: int) -> list[Span]:
    """The address that goes on from a word such as "Mah." or "sokak"."""
    found = _compiled(_FROM_A_PLACE).match(row.plain, start)
    if not found or not (found["street"] or found["building"] or found["door"]):
        return []
    is_in_a_building = found["building"] and (found["inside"] or found["street"])
    if found["door"] or is_in_a_building or _is_given_as_address(row.plain, start):
        return [Span(_name_start(row.plain, start), found.end(), "ADRES")]
    return []


def _is_given_as_address(text: str, start: int) -> bool:
    return _GIVEN_AS_ADDRESS.search(text, max(0, start - _REACH), start) is not None


def _around_a_cue(row: Row, start: int) -> list[Span]:
    """An address with no digit: one near "adresim" or "apartmanı"."""
    if not _CUE.match(row.plain, start):
        return []
    places = _ANY_PLACE.finditer(row.plain, max(0, start - _REACH), start + _REACH)
    return [span for place in places for span in _from_a_place(row, place.start())]


def _from_a_door(row: Row, start: int) -> list[Span]:
    """A door with no street, as in "B blok daire 7"."""
    found = _compiled(_FROM_A_DOOR).match(row.plain, start)
    if not found:
        return []
    if found["start"] or _SURE_DOOR.match(row.plain, start) or _is_given_as_address(row.plain, start):
        return [Span(found.start("start") if found["start"] else start, found.end(), "ADRES")]
    return []


def _name_start(text: str, start: int) -> int:
    """Where a place's name starts. It is one word, so that a district before it stays, or a person's name or a date."""
    name = ""
    for _ in range(4):
        word = _WORD_BEFORE.search(text, max(0, start - 25), start)
        if not word or _IS_NO_NAME.match(word[1]) or word[1].startswith("adres"):
            break
        if name and not _belongs_before(word[1], name):
            break
        name = word[1]
        start = word.start()
    return start


def _belongs_before(word: str, name: str) -> bool:
    if word.isdigit():
        return _NEEDS_A_NUMBER.fullmatch(name) is not None or name == "nolu"
    return word in lexicon().first_names or _OPENS_A_NAME.fullmatch(word) is not None


RULES = (
    Rule(
        "maha mah mh koyu soka sok sk cadd cad cd bulv blv cikm meyd yolu asfa apar apt ap site sit evle resi plaz "
        "isha lojm",
        _from_a_place,
        after=70,
    ),
    Rule("konu rezi", _from_a_place, after=20),  # these begin common words too
    Rule("adre ikam apar apt", _around_a_cue, digits=0),
    Rule("dair d kapi bina no", _from_a_door, after=18),
)
