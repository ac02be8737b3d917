"""Replaces words by what a masked language model would put in their place."""

import re
from collections import Counter
from collections.abc import Iterator
from random import Random

import pandas as pd

from kalbur.data.augment.hub_model import HubModel
from kalbur.data.augment.negation import count_negations
from kalbur.data.augment.synonyms import choose_words, replace_words, replaceable_words
from kalbur.data.augment_settings import AugmentSettings
from kalbur.data.words import WORD
from kalbur.errors import InputError
from kalbur.text import lower

_GUESSES = 20
_LEAST_LIFT = 0.8


class _LabelWords:
    """Which words suit a label. A model finds "kötü" as likely as "iyi" in one gap; the train rows tell them apart."""

    def __init__(self, train: pd.DataFrame) -> None:
        self.shares = train["label"].value_counts(normalize=True).to_dict()
        self.overall: Counter[str] = Counter()
        self.by_label: Counter[tuple[str, str]] = Counter()
        for text, label in zip(train["text"], train["label"], strict=True):
            words = set(WORD.findall(lower(text)))
            self.overall.update(words)
            self.by_label.update((label, word) for word in words)

    def suits(self, label: str, word: str) -> bool:
        often = self.by_label[label, word] > _LEAST_LIFT * self.shares[label] * self.overall[word]
        return often and not count_negations(word)


def replace_masked_words(parents: pd.DataFrame, train: pd.DataFrame, settings: AugmentSettings) -> list[str]:
    """Each parent's text, with some words replaced by the model's best other guess that suits the label."""
    assert settings.synonyms_model
    model, random = HubModel(settings.synonyms_model, masked=True), Random(settings.seed)
    if not (mask := model.tokenizer.mask_token):
        raise InputError(f"'{settings.synonyms_model}' has no mask token. Set synonyms_model to a model such as BERT.")
    texts, labels = [text.replace(mask, "") for text in parents["text"]], parents["label"].tolist()
    gaps = [choose_words(text, replaceable_words(text), settings.word_rate, random) for text in texts]
    masked = [_with_gaps(text, words, mask) for text, words in zip(texts, gaps, strict=True)]
    label_words = _LabelWords(train)
    for row, guesses in _guess(model, masked, settings.max_tokens):
        replacements = {}
        for word, options in zip(sorted(gaps[row], key=re.Match.start), guesses, strict=False):
            suited = (option for option in options if label_words.suits(labels[row], option))
            if other := next((option for option in suited if option != lower(word[0])), None):
                replacements[word] = other
        texts[row] = replace_words(texts[row], replacements)
    return texts


def _with_gaps(text: str, words: list[re.Match[str]], mask: str) -> str:
    starts = {word.start() for word in words}
    return WORD.sub(lambda word: mask if word.start() in starts else word[0], text)


def _guess(model: HubModel, texts: list[str], max_tokens: int) -> Iterator[tuple[int, list[list[str]]]]:
    """Each text's position, and the likeliest words for each of its gaps within `max_tokens`."""
    for positions, tokens in model.batches(texts, min(max_tokens, model.positions)):
        logits = model.network(**tokens).logits
        for position, ids, scores in zip(positions, tokens["input_ids"], logits, strict=True):
            best = scores[ids == model.tokenizer.mask_token_id].topk(min(_GUESSES, scores.shape[-1])).indices
            yield position, [[lower(model.tokenizer.decode([id_]).strip()) for id_ in gap] for gap in best.tolist()]
