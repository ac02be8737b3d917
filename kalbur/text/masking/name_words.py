"""The words of a text around a name, and how far the name runs."""

import re
from dataclasses import dataclass, replace
from string import ascii_lowercase

from kalbur.text.masking.lexicon import Traits, traits
from kalbur.text.masking.plain import Row

HONORIFICS = (
    "bey beye beyi beyin beyle beyden beyefendi hanim hanima hanimi hanimin hanimla hanimdan hanimefendi hn hnm"
)
_NAMESAKE = (
    r"(?:(?:mahalle|cadde)(?:si|\b)|sokagi(?!m|niz)|bulvar|meydani|parki"
    r"|koprusu|duragi|istasyonu|hava ?(?:limani|alani)|hastanesi|lisesi"
    r"|universitesi|ilkokulu|ortaokulu|okulu|koleji|camii|camisi|merkezi|salonu|stad|sitesi|apartmani|belediyesi|ilcesi"
    r"|koyu|muzesi|sarayi|baraji|tuneli|kavsagi|kampusu|vakfi|sokak(?!ta\b|lar)|(?:mah|mh|cad|cd|sok|sk|blv|apt|cami)\b)"
)
_BEFORE_A_NAMESAKE = (
    "bey|hanim|pasa|efendi|sultan|anadolu|devlet|sehir|egitim ve|arastirma|kultur|spor|fen|meslek|metro"
)
# What follows the name of a person in the name of a place.
PLACE = rf"\.? (?:(?:{_BEFORE_A_NAMESAKE}) ){{0,3}}{_NAMESAKE}"
_PARTICLES = frozenset(re.split(" ", "van von der den de del della di da du la le el al bin ibn dos mac o d"))
LINKS = _PARTICLES | set(ascii_lowercase)  # what may stand between a first name and a surname
_ARABIC_PARTICLES = ("el", "al", "bin", "ibn")

_LETTERS = r"[a-z]{1,30}+(?![a-z\d_@])\**+"
_WORD = re.compile(_LETTERS)
# A space or a hyphen; a dot after an initial; the quotes around a nickname; the apostrophe of O'Neil.
_GAP = r"""(?: (?:" ?| )?|-|" |(?<=\b[a-z])\. ?|(?<=\b[od])')"""
_NEXT = re.compile(rf"{_GAP}({_LETTERS})")
BUSINESS = (
    r"(?:kargo|market|iletisim|bilisim|telekom|turkcell|vodafone|cafe|kafe|restaurant|restoran|sube(?:si|niz)[a-z]*"
    r"|otel|eczanesi|turizm|insaat|petrol|tekstil|holding|plaza|residence|kolej|medya|media|digital|sigorta|emlak)\b"
)
_AFTER_A_NAME = re.compile(rf"{_NAMESAKE}|{BUSINESS}|(?:{HONORIFICS.replace(' ', '|')})\b")
_ONLY_AFTER_A_NAME = (" adina", " isimli", " adli ")
_PREVIOUS = re.compile(r"(?<![\w@#/\\'*\[])([a-z]{1,30}+\**+) {1,2}$")
_MAX_WORDS = 5


@dataclass(slots=True)
class Word:
    """A word of a text."""

    start: int
    end: int
    plain: str
    traits: Traits
    text: str

    @property
    def is_capitalised(self) -> bool:
        return self.text[self.start].isupper() and not self.text[self.start : self.end].isupper()


def word_at(row: Row, start: int) -> Word | None:
    """The word that starts here."""
    found = _WORD.match(row.plain, start)
    return Word(start, found.end(), found[0], traits(found[0]), row.text) if found else None


def word_after(row: Row, word: Word) -> Word | None:
    """The next word, if it could belong to the same name."""
    found = _NEXT.match(row.plain, word.end)
    return Word(found.start(1), found.end(), found[1], traits(found[1]), row.text) if found else None


def word_before(row: Row, start: int) -> Word | None:
    """The word up to this place, if only a space parts the two."""
    reach = max(0, start - 32)
    found = _PREVIOUS.search(row.plain, max(reach, row.plain.rfind(" ", reach, max(0, start - 2)) + 1), start)
    return Word(found.start(), found.end(1), found[1], traits(found[1]), row.text) if found else None


def surname_after(row: Row, word: Word) -> Word | None:
    """The word after a first name, or the next one if that is an initial or a particle. A shop's kind is no surname."""
    is_link = word.plain in LINKS
    surname = _past_a_particle(row, word) if is_link else word
    if not surname or len(surname.plain) == 1 or (is_link and surname.traits.is_ambiguous):
        return None
    return None if _AFTER_A_NAME.match(row.plain, surname.start) else surname


def last_word(row: Row, first: Word, known_last: Word | None = None) -> Word:
    """The last word of the name that opens with `first`, and runs at least to `known_last`."""
    last = known_last or first
    for _ in range(_MAX_WORDS - 1):
        if not (word := word_after(row, last)):
            break
        if word.plain in LINKS and (end := _past_a_particle(row, word)):
            last = end
        elif _goes_on(row, first, last, word) and (
            word.traits.is_sure_name or not _AFTER_A_NAME.match(row.plain, word.start)
        ):
            last = word
        else:
            break
    return last


def _goes_on(row: Row, first: Word, last: Word, word: Word) -> bool:
    if word.traits.is_sure_name:
        return True
    if last is first or last.traits.is_first_name:
        lacks_a_surname = last is first or not last.traits.is_surname
        is_foreign = word.traits.may_be_foreign and lacks_a_surname and not first.traits.is_turkish
        is_marked = word.is_capitalised or row.plain.startswith(_ONLY_AFTER_A_NAME, word.end)
        return word.traits.may_be_surname or is_foreign or (len(word.plain) > 2 and is_marked)
    return word.traits.is_rare and (word.is_capitalised or not first.traits.is_turkish or word.text[last.end] == "-")


def _is_listed_after(particle: Word, word: Word) -> bool:
    """Whether it is a listed surname, or a first name after "el" or "bin", but not after the Turkish "de"."""
    return word.traits.is_sure_name if particle.plain in _ARABIC_PARTICLES else word.traits.is_sure_surname


def _past_a_particle(row: Row, word: Word) -> Word | None:
    """The surname after an initial, "van" or the like; or an initial that stands for the surname."""
    is_initial = len(word.plain) == 1 and row.plain.startswith(".", word.end)
    if not is_initial and word.plain not in _PARTICLES:
        return None
    surname = word_after(row, word)
    if surname and surname.plain in _PARTICLES:
        surname = word_after(row, surname)
    if surname and (
        surname.traits.is_rare or _is_listed_after(word, surname) or (surname.is_capitalised and not is_initial)
    ):
        return surname
    return replace(word, end=word.end + 1) if is_initial else None
