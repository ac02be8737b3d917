"""Which plain words are names, and which are ordinary. The lists are model-written.

A dictionary would know more words, but takes a second to load, and holds names too.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from kalbur.text.casing import fold
from kalbur.text.word_lists import read_list

_SOFTENED = {"p": "b", "t": "d", "k": "g"}
_CASE = r"(?:[ny]?(?:[aeiu]|[iu]n|l[ae]|[dt][ae](?:n|ki)?|c[ae]))"
_COPULA = r"(?:y?(?:[iu][mz]|s[iu]n(?:[iu]z)?|(?:[dt][iu]|s[ae])(?:[mnk]|n[iu]z)?|m[iu]s|ken)|[dt][iu]r)"
NOUN_ENDINGS = rf"(?:l[iu][kg]?|s[iu]z)?(?:l[ae]r)?(?:[iu]?[mn](?:[iu]z)?|s?[iu])?{_CASE}?{_COPULA}?(?:l[ae]r)?"
_VOICE = r"(?:l[ae][ns]?|[dt][iu]r|[iu]?[ln]|t){0,2}"
_TENSE = (
    r"(?:[dt][iu][kg]?|m[iu]s|[aeiu]r|m[ae][kz]?|s[ae]|y?(?:[ae]c[ae][kg]|[ae]n|[iu]p|[iu]nc[ae]|[ae]li|[iu]c[iu]))"
)
_ENDINGS = re.compile(rf"{_VOICE}(?:(?:y?[ae])?m[ae]z?)?{_TENSE}?{NOUN_ENDINGS}")
# No name ends so, whatever its stem.
_INFLECTED = re.compile(
    r"[iu]yo(?:r|$)|m[ae]d[iu]|[ae]bil|m[ae]kt[ae]|[ae]c[ae][kg]"
    r"|(?:..m[iu]s(?:t[iu][rm]?)?|l[ae]r[iu](?:n[a-z]{0,3}|m)?|[dt][iu]g[iu][a-z]{0,6}|[iu]nd[ae](?:n|ki)?|[ae]r[ae]k"
    r"|[iu][ln]d[iu]|...[dt][iu]m|m[ae]s[iu](?:n[aeiu])?|[iu][mn][iu]z[aeiu]?|[dt][ae]ki|[dt][iu]l[ae]r)$"
)
_CASE_ENDING = re.compile(rf"{_CASE}|[dt][iu]r")
_LONG_STEM = 5
_VERB_ENDINGS = ("di", "du", "ti", "tu")
SURNAME_ENDINGS = (
    "oglu", "vich", "ovic", "evic", "wicz", "vski", "wski", "nski", "sson", "berg", "ulos", "adze", "idze", "enko",
    "iyev", "ayev", "yeva", "imov", "anov", "arov", "ilov", "edov", "mova", "rova", "kova",
)  # fmt: skip


@dataclass(frozen=True)
class Lexicon:
    """The word lists, in plain form."""

    turkish_first_names: frozenset[str]
    first_names: frozenset[str]  # Turkish and foreign
    surnames: frozenset[str]
    stems: frozenset[str]  # of ordinary words, Turkish and English
    ambiguous: frozenset[str]  # names that are words too
    seldom_words: frozenset[str]  # names that are words too, but far more often names
    word_surnames: frozenset[str]  # words that are a surname only after a first name
    things: frozenset[str]  # brands, places and the English of products
    not_names: tuple[str, ...]  # brands and phrases that look like a full name
    brand_words: frozenset[str]  # the words of those


@dataclass(frozen=True, slots=True)
class Traits:
    """What the lists say of one word."""

    is_first_name: bool
    is_turkish: bool  # a Turkish first name
    is_surname: bool
    is_word_surname: bool  # a word that is a surname too
    is_common: bool  # a listed ordinary word
    is_ambiguous: bool  # a word, though it may be a name too
    is_rare: bool  # no word that the lists know, as most surnames are not
    stands_alone: bool  # a name even with no surname
    is_sure_surname: bool
    is_sure_name: bool  # enough to lengthen any name
    may_be_surname: bool  # enough after a first name
    may_be_foreign: bool  # enough after a foreign first name: at most a short stem explains it
    is_in_a_brand: bool


@cache
def lexicon() -> Lexicon:
    """The lists, read on first use."""
    turkish = _words("first_names")
    ordinary = _words("ordinary_words")
    return Lexicon(
        turkish_first_names=turkish,
        first_names=turkish | _words("foreign_first_names"),
        surnames=_words("surnames") | _words("foreign_surnames"),
        stems=ordinary | {word[:-1] + _SOFTENED[word[-1]] for word in ordinary if word[-1] in _SOFTENED},
        ambiguous=ordinary | _words("also_words"),
        seldom_words=_words("seldom_words"),
        word_surnames=_words("word_surnames"),
        things=_words("things"),
        not_names=tuple(_read("not_names").splitlines()),
        brand_words=_words("not_names"),
    )


@lru_cache(maxsize=2**16)
def traits(word: str) -> Traits:
    """What the lists say of a plain word. One that the writer starred, as in "y*****", is a surname."""
    known = lexicon()
    is_first_name = word in known.first_names
    is_turkish = word in known.turkish_first_names
    is_common = word in known.stems
    is_ambiguous = word in known.ambiguous
    is_starred = word.endswith("**")
    is_rare = len(word) > 2 and not is_ambiguous and word not in known.things and not is_ordinary(word)
    is_surname = word in known.surnames or (len(word) > 5 and word.endswith(SURNAME_ENDINGS))
    is_word_surname = word in known.word_surnames
    is_sure_surname = is_surname and not is_common
    is_middle_name = is_first_name and not is_common
    return Traits(
        is_first_name=is_first_name,
        is_turkish=is_turkish,
        is_surname=is_surname,
        is_word_surname=is_word_surname,
        is_common=is_common,
        is_ambiguous=is_ambiguous,
        is_rare=is_rare,
        stands_alone=is_turkish and not is_ambiguous and word not in known.seldom_words,
        is_sure_surname=is_sure_surname,
        is_sure_name=is_starred or is_sure_surname or (is_first_name and not is_ambiguous),
        may_be_surname=is_surname or is_word_surname or is_rare or is_middle_name or _is_inflected_surname(word),
        may_be_foreign=len(word) > 3 and not is_ordinary(word, 2 if word.endswith(_VERB_ENDINGS) else _LONG_STEM),
        is_in_a_brand=word in known.brand_words,
    )


def is_ordinary(word: str, shortest_stem: int = 2) -> bool:
    """Whether a plain word is a common word, with any suffixes, or is inflected as no name is."""
    stems = lexicon().stems
    if word in stems or _INFLECTED.search(word):
        return True
    return any(word[:cut] in stems and _ENDINGS.fullmatch(word, cut) for cut in range(shortest_stem, len(word)))


def _is_inflected_surname(word: str) -> bool:
    """Whether it is a surname that is no common word, with a case ending and no apostrophe."""
    stems = (word[:cut] for cut in range(4, len(word)) if _CASE_ENDING.fullmatch(word, cut))
    return any(stem in lexicon().surnames and stem not in lexicon().stems for stem in stems)


def _words(name: str) -> frozenset[str]:
    return frozenset(_read(name).split())


def _read(name: str) -> str:
    return fold(read_list(f"names/{name}.txt"))
