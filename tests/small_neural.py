"""Settings with which the neural models fit the made-up reviews in a moment, and what their tests share."""

from contextlib import contextmanager

import numpy as np
import pytest

from kalbur.models.estimator import Examples
from tests.made_up import WORDS, reviews

_RECURRENT = {"epochs": 4, "batch_size": 16, "learning_rate": 3e-2, "embedding_size": 16, "units": 16}

SETTINGS = {
    "transformer": {"epochs": 6, "batch_size": 16, "learning_rate": 3e-3, "freeze_embeddings": False},
    "lstm": _RECURRENT,
    "ulmfit": _RECURRENT | {"epochs": 6, "pretraining_epochs": 2, "adaptation_epochs": 1},
}
LABELS = list(WORDS)


def examples(count, seed=0):
    rows = reviews(count, seed)
    return Examples(rows.text.tolist(), np.array([LABELS.index(label) for label in rows.label], int), np.ones(count))


TRAIN, VALIDATION = examples(144), examples(40, seed=1)


def accuracy(model):
    unseen = examples(60, seed=2)
    return (model.scores(unseen.texts).logits.argmax(1) == unseen.classes).mean()


def same(weights, others):
    return weights.keys() == others.keys() and all(weight.equal(others[name]) for name, weight in weights.items())


@contextmanager
def interrupted(after_epochs):
    """The block must train, and is stopped one step after that many epochs."""
    from kalbur.models.neural.loop import Trainer

    step, epochs = Trainer._step, set()

    def last_step(trainer, batch):
        step(trainer, batch)
        epochs.add((trainer, trainer.epoch))
        if len(epochs) > after_epochs:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "_step", last_step)
        yield
