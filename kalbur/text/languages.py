"""How likely a word is in Turkish, in some other languages, and in each kind of gibberish."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kalbur.text import trigrams
from kalbur.text.batches import matches, to_arrow
from kalbur.text.casing import fold_composed
from kalbur.text.familiar import LETTERS
from kalbur.text.word_lists import read_list

FOREIGN = ("english", "german", "french", "spanish", "italian", "portuguese", "dutch", "latin", "others")
KEYBOARDS = {
    "Q": ("qwertyuıopğü", "asdfghjklşi", "zxcvbnmöç"),
    "F": ("fgğıodrnhpqw", "uieaütkmlyşx", "jövcçzsb"),
}
OTHER_SCRIPTS = r"\x{370}-\x{1fff}\x{3040}-\x{d7ff}"  # in RE2, which is slow to compile \pL
_UNLISTED = 0.5  # the share of a text's words that no short list has
_MIN_LOG_PROBABILITY = -300  # so that no word, however long, has a probability of 0

_MARKERS = 30  # a language's commonest beginnings that Turkish lacks
_COMMON = 1700  # half of the markers rank so high in a corpus once about 3% of its rows are in the language
_COMMONEST = 100
_MIN_OF_COMMONEST = 1 / 3  # tells a corpus of bare keywords, which has no markers
_MIN_OTHER_SCRIPT = 0.03


@dataclass(frozen=True, eq=False)
class Language:
    """A trigram model, and the commonest words in folded lower case, the very commonest first."""

    model: np.ndarray
    words: tuple[str, ...] = ()

    @cached_property
    def beginnings(self) -> list[str]:
        """How its words begin, in the same order."""
        return list(dict.fromkeys(word[:LETTERS] for word in self.words if len(word) > 1))


class Languages:
    """Turkish, the foreign languages, each kind of gibberish, and last all that is in another script."""

    def __init__(self) -> None:
        self.international = _read("international")  # brands and terms, which speak for no language
        word_lists = map(_read, ("turkish", *FOREIGN))
        self.listed = [Language(trigrams.learn(to_arrow(words)), words) for words in word_lists]
        self.listed += [Language(trigrams.mashing(rows)) for rows in KEYBOARDS.values()]
        self.listed.append(Language(trigrams.random_letters()))
        self.listed.append(Language(trigrams.other_script()))
        words = sorted({word for language in self.listed for word in language.words})
        place = {word: number for number, word in enumerate(words)}
        self._words = to_arrow(words)
        self._shares = np.zeros((len(self.listed), len(words) + 1))
        for shares, language in zip(self._shares, self.listed, strict=True):
            shares[[place[word] for word in language.words]] = zipf(len(language.words))

    def used_in(self, beginnings: Sequence[str]) -> np.ndarray:
        """Tell which languages a corpus is written in, from its beginnings, commonest first. Turkish always counts."""
        turkish, *others, _ = self.listed
        common = beginnings[:_COMMON]
        in_other_script = matches(common, f"^[{OTHER_SCRIPTS}]").sum() > _MIN_OTHER_SCRIPT * len(common)
        return np.array([True, *(_is_used_in(common, language, turkish) for language in others), in_other_script])

    def probabilities(self, words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """Return the probability of each word in each language, and that of what follows the word's beginning."""
        found = trigrams.Trigrams(words)
        logs = np.stack([found.log_probabilities(language.model) for language in self.listed], axis=1)
        beginnings, endings = np.exp(logs.clip(_MIN_LOG_PROBABILITY, out=logs), out=logs)
        shares = self._shares.take(places(words, self._words), axis=1)
        return shares + _UNLISTED * beginnings * endings, endings


def zipf(count: int) -> np.ndarray:
    """Estimate the share of a text that each of so many words has, from its rank alone."""
    return 0.2 / (np.arange(count) + 5.0) ** 1.15


def places(words: pa.Array, among: pa.Array) -> np.ndarray:
    """Find each word's place in a list. A word that it lacks gets the place after the last."""
    found: np.ndarray = pc.index_in(words, among).fill_null(len(among)).to_numpy()
    return found


def _is_used_in(common: Sequence[str], language: Language, turkish: Language) -> bool:
    shared = set(turkish.beginnings)
    telling = [start for start in language.beginnings if start not in shared]
    has_markers = len(set(telling[:_MARKERS]).intersection(common)) >= _MARKERS / 2
    commonest = common[:_COMMONEST]
    return has_markers or len(set(telling).intersection(commonest)) > _MIN_OF_COMMONEST * len(commonest)


def _read(name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(fold_composed(read_list(f"languages/{name}.txt")).replace("'", "").split()))


languages = cache(Languages)
