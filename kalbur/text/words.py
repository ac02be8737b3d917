"""Spelling at the level of a chunk: find its words, and deal with their case and apostrophes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress
from typing import TYPE_CHECKING

from kalbur.text.batches import Memo, matches, split
from kalbur.text.casing import capitalize, lower
from kalbur.text.chunks import lighten, name_placeholders
from kalbur.text.dictionary import is_word
from kalbur.text.masking_rules import MASK_NAME
from kalbur.text.spelling import Speller, harmonize

if TYPE_CHECKING:
    import numpy as np

_LETTERS = r"[^\W\d_]++"
# Placeholders with what clings to them, and emoticons, match first and are left alone.
_WORD = re.compile(rf"\[{MASK_NAME}\]['’]?\w*|[:;=]-?\w(?!\w)|(?<!\w)({_LETTERS})(?:(['’])({_LETTERS}))?(?!\w)")
EMOJI = r"[\u2600-\u27bf\u2b50\U0001f000-\U0001faff]"
_TOKEN = re.compile(rf"[:;=]-?(?:[()]|[dpDP3](?!\w))|</?3|\d+[/.,]\d\w*|\w+(?:['’]\w+)?|[!?]|{EMOJI}")
_SUFFIX_OF_PLACEHOLDER = re.compile(r"(?<=\])['’]\w+")
_TURKISH_KEYBOARD = "[ışğİŞĞ]"  # ç, ö and ü are on other keyboards too, and outlive Latin-1
_ACRONYM = re.compile(r"[^AEIİOÖUÜÂÎÛ]+|ADSL|VDSL|IBAN|ATM|AVM|USB|LED|İETT|İSKİ")
_MIN_SHOUTED = 3


def have_turkish_letters(texts: Sequence[str]) -> np.ndarray:
    """Whether each writer typed the letters that only Turkish keyboards have."""
    return matches(texts, _TURKISH_KEYBOARD)


def is_shouted(text: str) -> bool:
    """Whether most of a text's words are in capitals. Masks do not count."""
    chunks = text.split()
    return 2 * (sum(map(str.isupper, chunks)) - text.count("[")) > len(chunks) - text.count("[")


def tokens(chunk: str) -> list[str]:
    """The words, placeholders, emoji, emoticons, ! and ? of a chunk, after light preparation."""
    chunk = lighten(chunk)
    if (word := chunk.rstrip(".,")).isalpha():
        return [word]
    return _TOKEN.findall(name_placeholders(_SUFFIX_OF_PLACEHOLDER.sub("", chunk)).replace("’", "'"))


def count_words(texts: Sequence[str]) -> dict[str, int]:
    """Count lower-case words, in the texts that can show how a word is spelt."""
    words = Memo(lambda chunk: " ".join(lower(token.partition("'")[0]) for token in tokens(chunk)))
    rows = split(list(compress(texts, have_turkish_letters(texts)))).rewritten(words)
    counts = Counter(word for row in rows for word in row.split())
    return {word: count for word, count in sorted(counts.items()) if word.isalpha() and len(word) <= 40}


def typed_lower(word: str, trusted: bool) -> str:
    """Lower-case a word, leaving a capital I open as i unless it surely stands for ı."""
    lowered = lower(word)
    if "I" in word and not (trusted and ("İ" in word or is_word(lowered))):
        return lower(word.replace("I", "i"))
    return lowered


def lower_speller(speller: Speller, finish: Callable[[str], str], *, trusted: bool) -> Memo:
    """A cache from each chunk to its tokens: lower-cased, respelt, then passed through `finish`."""

    def spell(token: str) -> str:
        name, apostrophe, _ = token.partition("'")
        if apostrophe:  # a name, which is no typo
            return finish(speller.restore(name, trusted=trusted) if name.isalpha() else name)
        spelt = speller.mend(name, trusted=trusted) if name.isalpha() else name
        return " ".join(filter(None, map(finish, spelt.split()))) if " " in spelt else finish(spelt)

    spelt = Memo(spell)

    def spell_chunk(chunk: str) -> str:
        found = [spelt[token if token.islower() else typed_lower(token, trusted)] for token in tokens(chunk)]
        return found[0] if len(found) == 1 else " ".join(filter(None, found))

    return Memo(spell_chunk)


def respell(chunk: str, speller: Speller, *, trusted: bool, shouted: bool) -> str:
    """Respell the words of a chunk, and keep their case unless it is shouting."""

    def replace(found: re.Match[str]) -> str:
        if not (typed := found[1]):
            return found[0]
        word = _respell_word(typed, speller, trusted, shouted)
        if not found[3]:
            return word
        word = capitalize(word) if typed.isupper() else word  # only names take an apostrophe
        ending = typed_lower(found[3], trusted)
        return word + found[2] + (ending if trusted else harmonize(lower(word), ending))

    return _WORD.sub(replace, lighten(chunk))


def _respell_word(typed: str, speller: Speller, trusted: bool, shouted: bool) -> str:
    word = typed_lower(typed, trusted)
    if _ACRONYM.fullmatch(typed) and typed.isupper():
        return typed
    if typed.islower() or (shouted and typed.isupper()):
        return speller.mend(word, trusted=trusted)
    if typed.istitle():
        return capitalize(speller.mend(word, trusted=trusted, is_name=True))
    restored = speller.restore(word, trusted=trusted)
    is_shouted_word = typed.isupper() and len(typed) >= _MIN_SHOUTED and is_word(restored)
    return restored if is_shouted_word else typed
