"""Lemmas that keep negation: beğendim gives beğen, and beğenmedim gives beğen_değil."""

import re

from kalbur.text.dictionary import is_word, lemmas_by_form
from kalbur.text.stop_words import KEPT_WORDS

NEGATION = "_değil"

_MIN_STEM = 3
_MAX_WORD = 40
# -mA is a negation only before these endings. Before others it makes a noun: gelmesi, gelmeye, gelmekte.
_NEGATIVE = re.compile(
    r"m(?=[ıiuü]y|[ae](?:z|d[ıi](?!r)|d[ae]n|y[ae][bcnlry]|y[ıi][npzmş]|m[ae]|m[ıi][şs]|s[ae]|s[ıi]n(?:l[ae]r|[ıi]z|$)|m$"
    r"|ks[ıi]z))"
)
_NOUN_CASES = ("dan", "den", "m")  # uygulamadan is "from the app" more often than "without applying"
_WITHOUT = re.compile(r"s[ıiuü]z")
_NOUN_ENDING = re.compile(
    r"(?:l[ae]r)?(?:[ıiuü]?n[ıiuü]z|s?[ıiuü]n?)?(?:y?[ıiuüae]|[dt][ae](?:n|ki)?|n?[ıiuü]n|y?l[ae])?"
)


def lemma(word: str) -> str:
    """The dictionary form of a lower-case word. Verbs are bare stems."""
    word = word.partition("'")[0] or word
    return lemmas_by_form().get(word) or _guess(word)


def feature(word: str) -> str:
    """The lemma, marked or lengthened so that a word and its opposite never become one feature."""
    if word in KEPT_WORDS or len(word) > _MAX_WORD:
        return word
    if word.startswith("değil"):
        return "değil"
    base = lemma(word)
    if "m" in word and (stem := _negated_stem(word, base)):
        return stem + NEGATION
    if "z" in word and (without := _WITHOUT.search(word, max(2, len(base) - 1))):
        return word[: without.end()]
    is_command_or_noun = word.endswith(("ma", "me")) and _verb_stem(word[:-2])  # alma: "do not buy", or "buying"
    return word if is_command_or_noun else base


def is_polar(word: str) -> bool:
    """Whether a word negates or intensifies, and so can never be a stop word."""
    found = feature(word)
    return found in KEPT_WORDS or found.endswith(NEGATION) or _WITHOUT.fullmatch(found[-3:]) is not None


def _guess(word: str) -> str:
    """For an unknown word, the lemma of the longest known word that it adds a noun ending to."""
    for end in range(min(len(word), _MAX_WORD) - 1, _MIN_STEM, -1):
        if _NOUN_ENDING.fullmatch(word, end) and (found := lemmas_by_form().get(word[:end])):
            return found
    return word


def _is_verb(stem: str) -> bool:
    return is_word(stem + "mak") or is_word(stem + "mek")


def _verb_stem(start: str) -> str | None:
    """The verb that this is the stem of, less the -(y)A that means "can" before a negation."""
    stems = (start, start[:-1], start.removesuffix("ya").removesuffix("ye")) if start.endswith(("a", "e")) else (start,)
    return next(filter(_is_verb, stems), None)


def _negated_stem(word: str, base: str) -> str | None:
    """The lemma of the verb that this word negates, if it negates one."""
    for suffix in _NEGATIVE.finditer(word, 2):
        stem = word[: suffix.start()]
        if base == word[: suffix.end() + 1] and word.removeprefix(base) in _NOUN_CASES:
            continue
        if base != word and len(stem) >= len(base) and _is_verb(base):
            return base
        if verb := _verb_stem(stem):
            return lemma(verb + ("mak" if is_word(verb + "mak") else "mek"))
    return None
