"""Explains any model by scoring a text again with words left out. Weights are in log-odds of the label.

A text may cost only so many words of scoring. In a long one, neighbouring words are left out together and share a
weight, and only the beginning is explained.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from kalbur.models.classifier import Classifier
from kalbur.models.kinds import MODELS
from kalbur.models.precise import in_full_precision

MAX_LETTERS = 200  # of one word
MAX_VARIANTS = 256  # of one text, for Shapley values
MIN_ORDERS = 4


class Budget(NamedTuple):
    words: int  # that are explained
    scored: int  # words, summed over a text's variants


NEURAL, COUNTING = Budget(256, 8_192), Budget(512, 262_144)


class _Text:
    """A text whose spans of words can be left out."""

    def __init__(self, classifier: Classifier, text: str, wanted: int) -> None:
        self._classifier, self._wanted = classifier, wanted
        budget = NEURAL if MODELS[classifier.name].neural else COUNTING
        self.words = np.array([word[:MAX_LETTERS] for word in text.split()[: budget.words]], object)
        self.variants = budget.scored // max(1, len(self.words))  # of full length

    def value(self, kept: np.ndarray) -> np.ndarray:
        """The label's log-odds for each row of variants x spans."""
        distinct, variant = np.unique(kept, axis=0, return_inverse=True)
        texts = [" ".join(self.words[row]) for row in distinct[:, self._span(kept.shape[1])]]
        scaling = self._classifier.rule.scaling._replace(matrix=None)  # with it, the odds jump where the label changes
        logits = scaling.apply(self._classifier.scores(texts).logits)
        odds = logits[:, self._wanted] - np.logaddexp.reduce(np.delete(logits, self._wanted, axis=1), axis=1)
        return np.asarray(odds[variant.ravel()])

    def by_word(self, weights: np.ndarray) -> np.ndarray:
        span = self._span(len(weights))
        return np.asarray((weights / np.bincount(span))[span])

    def _span(self, spans: int) -> np.ndarray:
        return np.arange(len(self.words)) * spans // len(self.words)


def _for_each(
    weigh: Callable[[_Text], np.ndarray], classifier: Classifier, cleaned: list[str], classes: np.ndarray
) -> list[np.ndarray]:
    precise = in_full_precision(classifier)
    texts = (_Text(precise, text, wanted) for text, wanted in zip(cleaned, classes.tolist(), strict=True))
    return [weigh(text) if len(text.words) else np.zeros(0) for text in texts]


def _occlusion(text: _Text) -> np.ndarray:
    """How much the label loses without each word."""
    spans = min(len(text.words), text.variants)
    values = text.value(~np.eye(spans + 1, spans, dtype=bool))
    return text.by_word(values[-1] - values[:-1])


def _shapley(text: _Text) -> np.ndarray:
    """SHAP values: what each word adds, on average over orders in which the text is built up from nothing.

    Each order is also taken backwards, which is exact for the effects of words and of pairs of words.
    """
    variants = min(MAX_VARIANTS, 2 * text.variants)  # their mean length is half the text's
    spans = min(len(text.words), variants // MIN_ORDERS)
    turn = np.random.default_rng(0).permuted(np.tile(np.arange(spans), (variants // spans // 2, 1)), axis=1)
    turn = np.vstack([turn, spans - 1 - turn])  # orders x spans: when each span is added
    kept = turn[:, None, :] < np.arange(spans + 1)[:, None]
    gains = np.diff(text.value(kept.reshape(-1, spans)).reshape(len(turn), spans + 1), axis=1)
    return text.by_word(np.take_along_axis(gains, turn, axis=1).mean(axis=0))


occlusion, shapley = partial(_for_each, _occlusion), partial(_for_each, _shapley)
