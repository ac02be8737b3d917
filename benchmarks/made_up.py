"""Texts for timing where the public sets are not at hand. They mean nothing."""

import numpy as np

from kalbur.text.dictionary import lemmas_by_form

FORMS = 100_000
MEDIAN_WORDS, SPREAD, MAX_WORDS = 16, 0.8, 300


def made_up_texts(count: int) -> list[str]:
    """Draw Turkish word forms by Zipf's law, the shortest most often, into texts of log-normal length."""
    random = np.random.default_rng(0)
    dictionary = sorted(lemmas_by_form())
    forms = sorted((dictionary[index] for index in random.choice(len(dictionary), FORMS, replace=False)), key=len)
    odds = 1 / np.arange(1, FORMS + 1)
    lengths = random.lognormal(np.log(MEDIAN_WORDS), SPREAD, count).astype(int).clip(1, MAX_WORDS)
    words = np.array(forms, object)[random.choice(FORMS, lengths.sum(), p=odds / odds.sum())]
    return [" ".join(row) + "." for row in np.split(words, lengths.cumsum()[:-1])]
