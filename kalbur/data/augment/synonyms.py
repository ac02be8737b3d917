"""Replaces words by their synonyms from a file: a plain list, or a LibreOffice (MyThes) thesaurus."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

import pandas as pd

from kalbur.data.augment.negation import count_negations
from kalbur.data.augment_settings import AugmentSettings
from kalbur.data.words import WORD, in_case_of
from kalbur.errors import InputError
from kalbur.text import lower


def replace_synonyms(parents: pd.DataFrame, train: pd.DataFrame, settings: AugmentSettings) -> list[str]:
    """Each parent's text, with synonyms for some of the words that the file knows."""
    assert settings.synonyms_file
    synonyms, random = read_synonyms(settings.synonyms_file), Random(settings.seed)
    texts = []
    for text in parents["text"]:
        known = [word for word in replaceable_words(text) if lower(word[0]) in synonyms]
        chosen = choose_words(text, known, settings.word_rate, random)
        texts.append(replace_words(text, {word: random.choice(synonyms[lower(word[0])]) for word in chosen}))
    return texts


def replaceable_words(text: str) -> list[re.Match[str]]:
    """The words that carry no negation."""
    return [word for word in WORD.finditer(text) if not count_negations(word[0])]


def choose_words(text: str, words: list[re.Match[str]], rate: float, random: Random) -> list[re.Match[str]]:
    """As many of `words` as make `rate` of the text, and at least one."""
    return random.sample(words, min(len(words), max(1, round(rate * len(text.split())))))


def replace_words(text: str, replacements: dict[re.Match[str], str]) -> str:
    """Put lower-case words in the place, and the case, of the words found."""
    for word in sorted(replacements, key=re.Match.start, reverse=True):
        text = text[: word.start()] + in_case_of(word[0], replacements[word]) + text[word.end() :]
    return text


def read_synonyms(path: Path) -> dict[str, list[str]]:
    """Each lower-case word's synonyms, leaving out those with a negation."""
    try:
        content = path.read_bytes()
        links = list(_thesaurus(content) if path.suffix == ".dat" else _plain_list(content))
    except OSError as error:
        raise InputError(f"Cannot read the synonyms in {path}: {error.strerror}. Correct `synonyms_file`.") from error
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"Cannot decode the synonyms in {path}. Save a list as UTF-8; a .dat file names its encoding on line 1."
        ) from error
    synonyms = defaultdict(list)
    for word, other in dict.fromkeys((lower(word.strip()), lower(other.strip())) for word, other in links):
        if word and other and word != other and not count_negations(other):
            synonyms[word].append(other)
    if not synonyms:
        raise InputError(f"{path} holds no synonyms. Write one group on each line, such as: hızlı, çabuk, süratli")
    return dict(synonyms)


def _plain_list(content: bytes) -> Iterator[tuple[str, str]]:
    for line in content.decode("utf-8-sig").splitlines():
        group = re.split(r"[,;\t]", line.partition("#")[0])
        yield from ((word, other) for word in group for other in group)


def _thesaurus(content: bytes) -> Iterator[tuple[str, str]]:
    """After the encoding come `word|n` lines, each with n senses. A note such as (antonym) marks a non-synonym."""
    encoding, _, body = content.partition(b"\n")
    word, senses = "", 0
    for line in body.decode(encoding.decode("utf-8-sig").strip()).splitlines():
        first, *rest = line.split("|")
        if senses:
            senses -= 1
            yield from ((word, other) for other in rest if "(" not in other)
        elif rest and rest[0].strip().isdecimal():
            word, senses = first, int(rest[0])
