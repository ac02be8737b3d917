"""What every model implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np


class Examples(NamedTuple):
    """Prepared texts with their class numbers. A class may have one row, or none."""

    texts: list[str]
    classes: np.ndarray
    weights: np.ndarray  # each row's weight in the loss; their mean is 1
    unlabelled: Sequence[str] = ()  # further prepared text, for embeddings and language models


class Scores(NamedTuple):
    logits: np.ndarray  # rows x classes, finite, at any scale: calibration comes later
    known: np.ndarray  # whether the model knows any feature of the row


class SharedGpu(int):
    """The number of a GPU that several processes score on. They share one copy of the network there."""


class Predictor(ABC):
    """Scores prepared text. Preparation, calibration and the decision are the Classifier's."""

    device = "cpu"

    def __init__(self, settings: Any, labels: list[str]) -> None:
        self.settings = settings
        self.labels = labels
        self.classes = len(labels)

    @abstractmethod
    def scores(self, texts: Sequence[str]) -> Scores: ...

    def in_full_precision(self) -> Self:
        """Give a predictor that scores as this one does, but never in half precision or int8."""
        return self

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def load(self, folder: Path, gpu: int | None) -> Self:
        """Read what `save` wrote. `gpu` numbers the GPU to use, for models that can."""


class Estimator(Predictor):
    """A predictor that learns its classes from prepared text."""

    @abstractmethod
    def fit(self, train: Examples, validation: Examples) -> Self:
        """Learn from `train`. What is chosen on `validation` goes into `self.settings`, so that a refit repeats it.

        In the refit of a fast model, `validation` is empty.
        """
