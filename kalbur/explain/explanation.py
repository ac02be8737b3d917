"""A label with the weight of each word, by whichever method suits the model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kalbur.errors import InputError, suggest
from kalbur.explain.attention import attention
from kalbur.explain.exact import LINEAR_MODELS, exact
from kalbur.explain.removal import occlusion, shapley
from kalbur.models.classifier import Classifier
from kalbur.models.texts import Texts, as_list

# From a model, cleaned texts and a class for each, to the weights of each text's words.
Method = Callable[[Classifier, list[str], np.ndarray], list[np.ndarray]]

METHODS: Mapping[str, Method] = {"exact": exact, "shap": shapley, "attention": attention, "occlusion": occlusion}


class Word(NamedTuple):
    text: str
    weight: float  # above 0 if the word speaks for the label


@dataclass(frozen=True)
class Explanation:
    text: str  # repaired and masked
    label: str
    confidence: float
    needs_review: bool
    review_reason: str | None  # None unless it needs review
    method: str
    words: list[Word]  # all of `text.split()`


def explain(classifier: Classifier, texts: Texts, method: str | None = None) -> list[Explanation]:
    """For each raw text, its label and how much each of its words speaks for that label."""
    method = _choose(classifier.name, method)
    cleaned, scores = classifier.clean_and_score(as_list(texts))
    weights = METHODS[method](classifier, cleaned, classifier.rule.classes(scores.logits)) if cleaned else []
    return [
        Explanation(text, row.label, row.confidence, row.needs_review, row.review_reason, method, _words(text, own))
        for text, row, own in zip(cleaned, classifier.decide(cleaned, scores).itertuples(), weights, strict=True)
    ]


def methods_for(model: str) -> list[str]:
    """The methods that can explain a model, the default first."""
    if model in LINEAR_MODELS:
        return ["exact", "shap", "occlusion"]
    return ["shap", "attention", "occlusion"] if model == "transformer" else ["occlusion", "shap"]


def _choose(model: str, method: str | None) -> str:
    methods = methods_for(model)
    if method is not None and method not in methods:
        raise InputError(f"'{method}' cannot explain the model {model}. {suggest(method, methods)}")
    return method or methods[0]


def _words(text: str, weights: np.ndarray) -> list[Word]:
    """A method may stop before the end of a long text. The words after that weigh nothing."""
    words = text.split()
    return list(map(Word, words, np.pad(weights, (0, len(words) - len(weights))).tolist()))
