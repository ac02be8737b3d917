"""Whether a text is in a language that a model can read: Turkish, or one that its corpus is written in.

It is a likelihood-ratio test between those languages and each other language and kind of gibberish.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kalbur.text.batches import to_arrow
from kalbur.text.casing import fold_composed
from kalbur.text.familiar import LETTERS, Beginnings
from kalbur.text.languages import OTHER_SCRIPTS, languages, places, zipf
from kalbur.text.masking_rules import MASK_NAME
from kalbur.text.split_texts import SplitTexts
from kalbur.text.surely_turkish import SurelyTurkish

_MAX_LOG_ODDS = 0.5  # of another language, in a text that is understood
_BORROWED = 0.05  # the share of a Turkish text's words that are foreign or gibberish
_BORROWED_NAMES = 0.1  # the same, of its capitalized words
_STRAY_TURKISH = 0.001  # the share of a foreign text's words that are Turkish
_STRAY_TERMS = 0.2  # that are the corpus's other words, such as brands
_STRAY_NAMES = 0.2  # of its capitalized words, that are either
_ODD_ENDING = 0.01  # the chance that a word begins as one of the corpus does, and goes on in another language
_FEW_ROWS = 300  # are weighed in less time than RE2 takes to compile its patterns

_STRETCH = re.compile(r"([a-z])\1\1+")
_NO_WORD = rf"\[{MASK_NAME}\]\S*|[@#]\S+|(?i:https?://|www\.)\S*|[^a-zA-ZÀ-ÖØ-öø-ɏ{OTHER_SCRIPTS} ]"


class Understanding:
    """What a model can read, judged from how the words of its corpus begin."""

    def __init__(self, beginnings: Beginnings) -> None:
        self._beginnings = beginnings
        self._starts = to_arrow(beginnings.listed)
        self._shares = np.append(zipf(len(beginnings.listed)), 0)
        self._international = to_arrow(languages().international)
        self._is_own = languages().used_in(beginnings.listed)
        self._surely_turkish = SurelyTurkish(beginnings.listed)

    def covers(self, texts: Sequence[str]) -> np.ndarray:
        """Whether each text is known, and reads as one of the corpus's languages. With no corpus, all pass."""
        if not self._beginnings.listed or len(texts) == 0:
            return np.ones(len(texts), bool)
        rows = to_arrow(texts)
        tests = [self._surely_turkish.found_in, self._is_likely_and_known]  # either is enough
        first, second = tests if len(texts) > _FEW_ROWS else reversed(tests)
        covered = first(rows)
        if not covered.all():
            covered[~covered] = second(rows.filter(~covered))
        return covered

    def _is_likely_and_known(self, texts: pa.Array) -> np.ndarray:
        passes = self._log_odds(texts) <= _MAX_LOG_ODDS
        passes[np.flatnonzero(passes)] = self._beginnings.found_in(texts.filter(passes).to_pylist())
        return passes

    def _log_odds(self, texts: pa.Array) -> np.ndarray:
        """Find each text's log odds of the likeliest other language against the corpus's own."""
        words = _words(texts)
        row = words.row
        odds = [np.bincount(row, weights[words.chunk], len(words)) for weights in self._weigh(words)]
        return np.asarray(np.max(odds, axis=0))

    def _weigh(self, words: SplitTexts) -> np.ndarray:
        """Find the log odds that each distinct word gives each other language. Texts borrow, so none gives much."""
        folded = words.translated(_plain).distinct
        chances, endings = languages().probabilities(folded)
        ending = np.maximum(endings[self._is_own].max(axis=0), _ODD_ENDING * endings.max(axis=0))
        in_corpus = self._shares[places(pc.utf8_slice_codeunits(folded, 0, LETTERS), self._starts)] * ending
        in_own_language = chances[self._is_own].max(axis=0)
        own = (in_own_language + in_corpus) / 2
        other = chances[~self._is_own]
        looks_foreign = 1 - in_own_language / chances.max(axis=0)
        is_name = pc.utf8_is_title(words.distinct).to_numpy(zero_copy_only=False)
        borrowed = np.where(is_name, _BORROWED_NAMES, _BORROWED)
        stray = np.where(is_name, _STRAY_NAMES, _STRAY_TURKISH + _STRAY_TERMS * looks_foreign)
        odds = ((1 - stray) * other + stray * own) / ((1 - borrowed) * own + borrowed * other)
        odds[:, pc.is_in(folded, self._international).to_numpy(zero_copy_only=False)] = 1
        return np.asarray(np.log(odds))


def _plain(text: str) -> str:
    """Fold and lower-case a text, and shorten its stretched letters."""
    return _STRETCH.sub(r"\1", fold_composed(text).lower())


def _words(texts: pa.Array) -> SplitTexts:
    """Cut texts into words, without masks, handles, hashtags and links. An apostrophe parts no word."""
    for apostrophe in "'’":
        texts = pc.replace_substring(texts, apostrophe, "")
    return SplitTexts.of(pc.replace_substring_regex(texts, _NO_WORD, " "))
