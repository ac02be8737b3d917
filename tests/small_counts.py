"""Small settings and made-up examples, with which the count-based models fit in a moment."""

from zlib import crc32

import numpy as np

from kalbur.models.estimator import Examples
from kalbur.models.kinds import MODELS

_BOOSTING = {"rounds": 30}
_EMBEDDING = _BOOSTING | {"dimensions": 16, "sample": 0, "epochs": 20}

SETTINGS = {
    "random_forest": {"trees": 20},
    "xgboost": _BOOSTING,
    "bow_xgboost": _BOOSTING,
    "word2vec_xgboost": _EMBEDDING,
    "doc2vec_xgboost": _EMBEDDING,
}


def examples(texts=(), classes=(), weights=None, unlabelled=()):
    weights = np.ones(len(texts)) if weights is None else np.array(weights, float)
    return Examples(list(texts), np.array(classes, np.int64), weights, unlabelled)


def fit(name, train, labels=("a", "b"), validation=None, **settings):
    """The bare estimator of a named model, with no preparation and no calibration."""
    kind = MODELS[name]
    estimator = kind.build(kind.settings(**SETTINGS.get(name, {}) | settings), list(labels))
    return estimator.fit(train, validation or examples())


def predicted(estimator, texts):
    return estimator.scores(texts).logits.argmax(axis=1).tolist()


def topics(rows, classes, seed=0):
    """Examples with two words of their class among words that all classes share."""
    draw = np.random.default_rng(seed)
    numbers = np.arange(rows) % classes
    own = numbers[:, None] * 4 + draw.integers(4, size=(rows, 2))
    shared = 4 * classes + draw.integers(30, size=(rows, 4))
    words = np.array([f"{crc32(str(number).encode()):08x}" for number in range(4 * classes + 30)])
    return examples([" ".join(row) for row in words[draw.permuted(np.hstack([own, shared]), axis=1)]], numbers)
