"""What a network is trained to do."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from kalbur.models.estimator import Examples
from kalbur.models.neural.tokens import Rows


class Encoded(NamedTuple):
    rows: Rows
    classes: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, examples: Examples, encode: Callable[[list[str]], Rows]) -> Self:
        return cls(encode(examples.texts), examples.classes, examples.weights)


class Validation(NamedTuple):
    loss: float
    accuracy: float | None = None  # decides between epochs where there is one; the loss breaks ties

    def beats(self, other: Self) -> bool:
        return (self.accuracy or 0, -self.loss) > (other.accuracy or 0, -other.loss)

    def __str__(self) -> str:
        return ("" if self.accuracy is None else f"accuracy {self.accuracy:.3f}, ") + f"loss {self.loss:.3f}"


class Objective(ABC):
    rows: Rows  # the train rows

    @abstractmethod
    def loss(self, piece: np.ndarray, batch: np.ndarray) -> Tensor:
        """What the rows numbered in `piece` add to the mean loss of `batch`."""

    @abstractmethod
    def validate(self) -> Validation | None:
        """None if there are no validation rows."""

    @abstractmethod
    def data(self) -> object:
        """All that it learns from and validates on, in a form that JSON can hold."""


class Classification(Objective):
    """Weighted cross-entropy. `forward` gives logits to train on, and `score` those of any number of rows."""

    def __init__(
        self,
        train: Encoded,
        validation: Encoded,
        forward: Callable[[Rows], Tensor],
        score: Callable[[Rows], np.ndarray],
    ) -> None:
        self.rows, self.train, self.validation = train.rows, train, validation
        self.forward, self.score = forward, score

    def loss(self, piece: np.ndarray, batch: np.ndarray) -> Tensor:
        logits = self.forward([self.rows[index] for index in piece]).float()
        classes = torch.as_tensor(self.train.classes[piece], device=logits.device)
        weights = logits.new_tensor(self.train.weights[piece])
        return (cross_entropy(logits, classes, reduction="none") * weights).sum() / len(batch)

    def validate(self) -> Validation | None:
        if not self.validation.rows:
            return None
        logits, classes = torch.from_numpy(self.score(self.validation.rows)), torch.as_tensor(self.validation.classes)
        return Validation(cross_entropy(logits, classes).item(), (logits.argmax(1) == classes).float().mean().item())

    def data(self) -> object:
        return [[part.rows, part.classes.tolist(), part.weights.tolist()] for part in (self.train, self.validation)]
