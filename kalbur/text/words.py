"""Spelling at the level of a chunk: find its words, and deal with their case and apostrophes."""

import re
from collections import Counter
from collections.abc import Iterable

from kalbur.text.casing import capitalize, lower
from kalbur.text.chunks import lighten, name_placeholders
from kalbur.text.dictionary import is_word
from kalbur.text.memo import Memo
from kalbur.text.spelling import Speller, harmonize

_LETTERS = r"[^\W\d_]++"
_WORD = re.compile(rf"\[[A-Z]+\]|(?<![:;=])(?<!\w)({_LETTERS})(?:(['’])({_LETTERS}))?(?!\w)|(?<=\w[:;=])({_LETTERS})")
_TOKEN = re.compile(
    r"[:;=]-?(?:[()]|[dpDP3](?!\w))|</?3|\d+[/.,]\d\w*|\w+(?:['’]\w+)?|[!?]|[\u2600-\u27bf\u2b50\U0001f000-\U0001faff]"
)
_SUFFIX_OF_PLACEHOLDER = re.compile(r"(?<=\])['’]\w+")
_TURKISH_KEYBOARD = re.compile("[ışğİŞĞ]")  # ç, ö and ü are on other keyboards too, and outlive Latin-1
_SENTENCE_START = re.compile(r"(?:^|(?<=[.!?] ))\w")
_ADDRESS = re.compile(r"@\w+|http\S+")
_MIN_SHOUTED = 3


def has_turkish_letters(text: str) -> bool:
    """Whether the writer typed the letters that only Turkish keyboards have."""
    return _TURKISH_KEYBOARD.search(text) is not None


def is_shouted(text: str) -> bool:
    """Whether a text is in capitals, leaving its links and handles aside."""
    return text.isupper() or (not text.islower() and _ADDRESS.sub("", text).isupper())


def tokens(chunk: str) -> list[str]:
    """The words, placeholders, emoji, emoticons, ! and ? of a chunk, after light preparation."""
    chunk = lighten(chunk)
    if chunk.isalpha():
        return [chunk]
    return _TOKEN.findall(name_placeholders(_SUFFIX_OF_PLACEHOLDER.sub("", chunk)).replace("’", "'"))


def count_words(texts: Iterable[str]) -> dict[str, int]:
    """Count lower-case words, in the texts that can show how a word is spelt."""
    words = Memo(lambda chunk: " ".join(lower(token.partition("'")[0]) for token in tokens(chunk)))
    counts = Counter(word for text in texts if has_turkish_letters(text) for word in words.rewrite(text).split())
    return {word: count for word, count in sorted(counts.items()) if word.isalpha() and len(word) <= 40}


def typed_lower(word: str, trusted: bool) -> str:
    """Lower-case a word, leaving a capital I open as i unless it surely stands for ı."""
    lowered = lower(word)
    if "I" in word and not (trusted and ("İ" in word or is_word(lowered))):
        return lower(word.replace("I", "i"))
    return lowered


def lower_speller(speller: Speller, trusted: bool) -> Memo:
    """A cache from each chunk to its tokens, lower-cased and respelt."""
    mended = Memo(lambda word: speller.mend(word, trusted=trusted))

    def spell(token: str) -> str:
        name, apostrophe, _ = token.partition("'")
        word = typed_lower(name, trusted)
        if not word.isalpha():
            return word
        return speller.restore(word, trusted=trusted) if apostrophe else mended[word]

    return Memo(lambda chunk: " ".join(map(spell, tokens(chunk))))


def respell(chunk: str, speller: Speller, *, trusted: bool, shouted: bool) -> str:
    """Respell the words of a chunk, and keep their case unless it is shouting."""

    def replace(found: re.Match[str]) -> str:
        if not (typed := found[1] or found[4]) or (found[4] and len(typed) == 1):
            return found[0]
        word = _respell_word(typed, speller, trusted, shouted)
        if not found[3]:
            return word
        ending = typed_lower(found[3], trusted)
        return word + found[2] + (ending if trusted else harmonize(lower(word), ending))

    return _WORD.sub(replace, lighten(chunk))


def capitalize_sentences(text: str) -> str:
    """Give each sentence its capital back."""
    return _SENTENCE_START.sub(lambda letter: capitalize(letter[0]), text)


def _respell_word(typed: str, speller: Speller, trusted: bool, shouted: bool) -> str:
    word = typed_lower(typed, trusted)
    if typed.islower() or shouted:
        return speller.mend(word, trusted=trusted)
    if typed.istitle():  # perhaps a name, which is no typo
        return capitalize(speller.restore(word, trusted=trusted))
    restored = speller.restore(word, trusted=trusted)
    is_shouted_word = typed.isupper() and len(typed) >= _MIN_SHOUTED and is_word(restored)
    return restored if is_shouted_word else typed
