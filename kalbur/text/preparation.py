"""Named preparations of cleaned text. A model stores its own, with all that it learned."""

from __future__ import annotations

import json
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from kalbur.errors import InputError, suggest
from kalbur.text import words
from kalbur.text.batches import Memo, split
from kalbur.text.casing import capitalize, fold_composed, lower
from kalbur.text.chunks import LIGHT_HINT, lighten, lighten_lower
from kalbur.text.dictionary import edition
from kalbur.text.familiar import Beginnings
from kalbur.text.lemmas import feature, is_polar
from kalbur.text.spelling import Speller
from kalbur.text.stop_words import MIN_ROWS, STOP_WORDS, find_formulas, find_predictive

if TYPE_CHECKING:
    import numpy as np

    from kalbur.text.split_texts import SplitTexts
    from kalbur.text.understanding import Understanding

_FILE = "preparation.json"


@dataclass(frozen=True)
class Steps:
    """What a preparation does."""

    light: bool = True  # placeholders, shortened stretches, single spaces
    fold: bool = False  # lower-case ASCII
    respell: bool = False  # Turkish letters, chat spellings, typos, shouting
    lemmatize: bool = False  # lower-case lemmas, without stop words


PREPARATIONS: Mapping[str, Steps] = {
    "raw": Steps(light=False),
    "light": Steps(),
    "restored": Steps(respell=True),
    "folded": Steps(fold=True),
    "full": Steps(respell=True, lemmatize=True),
}


class Preparation:
    """One named preparation, for text that has been through `clean`. Make it with `fit` or `load`."""

    def __init__(
        self,
        name: str,
        counts: Mapping[str, int] | None = None,
        stop_words: Collection[str] = (),
        beginnings: Sequence[str] = (),
    ) -> None:
        if name not in PREPARATIONS:
            raise InputError(f"There is no preparation named '{name}'. {suggest(name, PREPARATIONS)}")
        self.name = name
        self._steps = PREPARATIONS[name]
        self._counts = dict(counts or {})
        self._stop_words = frozenset(lower(word.strip()) for word in stop_words if self._steps.lemmatize) - {""}
        self._beginnings = Beginnings(beginnings)

    @classmethod
    def fit(
        cls,
        name: str,
        corpus: Sequence[str],
        labels: Sequence[str] | None = None,
        *,
        unlabelled: Sequence[str] = (),
        stop_words: Collection[str] | None = None,
    ) -> Self:
        """Learn word counts and stop words. Given `stop_words` replace both the standard and the found ones."""
        steps = cls(name)._steps
        counts = words.count_words([*corpus, *unlabelled]) if steps.respell else {}
        if stop_words is None:
            stop_words = cls(name, counts)._find_stop_words(corpus, labels) if steps.lemmatize else ()
        return cls(name, counts, stop_words, Beginnings.learn(corpus).listed)

    @property
    def stop_words(self) -> list[str]:
        """The words that this preparation drops, sorted."""
        return sorted(self._stop_words)

    def apply(self, texts: Sequence[str]) -> list[str]:
        """Prepare each text. A result never depends on the other texts."""
        return list(self.lazily(texts))

    def lazily(self, texts: Sequence[str]) -> Sequence[str]:
        """As `apply`, but the chunks are joined only if someone reads the texts. A count model does not."""
        return self.by_chunk(texts) if self._steps.light else texts

    def by_chunk(self, texts: Sequence[str]) -> SplitTexts:
        """What each chunk of each text becomes."""
        if self._steps.lemmatize:
            return _by_keyboard(texts, self._lemmatized)
        if self._steps.respell:
            return self._restore(texts)
        chunks = split(texts)
        if self._steps.fold:  # first, so that no later step can tell how the letters were typed
            chunks = chunks.translated(lambda text: fold_composed(text).lower())
        return chunks.rewritten(self._light, only=LIGHT_HINT) if self._steps.light else chunks

    def knows(self, texts: Sequence[str]) -> np.ndarray:
        """Whether each text has a word that begins as some word of the corpus does."""
        return self._beginnings.found_in(texts)

    def understands(self, cleaned: Sequence[str]) -> np.ndarray:
        """Whether each text is known, and is neither gibberish nor in a language other than Turkish or the corpus's."""
        return self._understanding.covers(cleaned)

    def save(self, folder: Path) -> None:
        """Write the preparation into a model's folder."""
        folder.mkdir(parents=True, exist_ok=True)
        state = {"name": self.name, "stop_words": self.stop_words, "counts": self._counts, "dictionary": edition()}
        state["beginnings"] = self._beginnings.listed
        (folder / _FILE).write_text(json.dumps(state, ensure_ascii=False, indent=0), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        try:
            state = json.loads((folder / _FILE).read_text(encoding="utf-8"))
            preparation = cls(state["name"], state["counts"], state["stop_words"], state["beginnings"])
            saved_with = state["dictionary"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"Cannot read {folder / _FILE} ({error}). Restore it, or train again.") from error
        if preparation._steps.respell and saved_with != edition():
            warnings.warn(
                f"This model was trained with {saved_with}, but {edition()} is installed, so some words may be "
                "prepared differently. Install that version, or train again.",
                stacklevel=2,
            )
        return preparation

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        """Leave the caches behind when a preparation is copied or sent to another process."""
        return type(self), (self.name, self._counts, self.stop_words, self._beginnings.listed)

    @cached_property
    def _understanding(self) -> Understanding:
        from kalbur.text.understanding import Understanding

        return Understanding(self._beginnings)

    @cached_property
    def _light(self) -> Memo:
        return Memo(lighten_lower if self._steps.fold else lighten)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self._counts)

    @cached_property
    def _cased(self) -> list[Memo]:
        return [
            Memo(partial(words.respell, speller=self._speller, trusted=trusted, shouted=shouted))
            for shouted in (False, True)
            for trusted in (False, True)
        ]

    @cached_property
    def _capitalized(self) -> list[Memo]:
        return [Memo(str), Memo(capitalize)]

    @cached_property
    def _lemmatized(self) -> list[Memo]:
        dropped = self._stop_words
        kept = Memo(lambda word: "" if word in dropped or (found := feature(word)) in dropped else found)
        return self._lower_cased(kept.__getitem__)

    def _lower_cased(self, finish: Callable[[str], str]) -> list[Memo]:
        return [words.lower_speller(self._speller, finish, trusted=trusted) for trusted in (False, True)]

    def _restore(self, texts: Sequence[str]) -> SplitTexts:
        import numpy as np

        chunks, shouted = split(texts), np.fromiter(map(words.is_shouted, texts), bool)
        chunks = chunks.rewritten_by_kind(chunks.spread(2 * shouted + words.have_turkish_letters(texts)), self._cased)
        if not shouted.any():
            return chunks
        return chunks.rewritten_by_kind(chunks.spread(shouted) & chunks.follows("[.!?]$"), self._capitalized)

    def _find_stop_words(self, corpus: Sequence[str], labels: Sequence[str] | None) -> set[str]:
        spelt = _by_keyboard(corpus, self._lower_cased(str))
        rows, features = [row.split() for row in spelt], Memo(feature)
        found = {word for word in find_formulas(rows) if word.isalpha() and not is_polar(word)}
        candidates = found | STOP_WORDS
        if labels is None:
            return candidates
        # A stop word also drops the forms whose lemma it is, so those must say nothing about the label either.
        uses = Counter(word for row in rows for word in row if features[word] in candidates)
        forms = {word for word, count in uses.items() if count >= MIN_ROWS}
        predictive = find_predictive(candidates | forms, rows, labels)
        predictive |= find_predictive(candidates, [[features[word] for word in row] for row in rows], labels)
        return candidates - predictive - {features[word] for word in predictive}


def _by_keyboard(texts: Sequence[str], memos: Sequence[Memo]) -> SplitTexts:
    """Rewrite a text with the second memo if it has Turkish letters, and otherwise with the first."""
    chunks = split(texts)
    return chunks.rewritten_by_kind(chunks.spread(words.have_turkish_letters(texts)), memos)
