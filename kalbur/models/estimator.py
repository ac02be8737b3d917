"""What every model implements, and the table of model names."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from kalbur.models.settings import LinearSettings, Settings, TransformerSettings

if TYPE_CHECKING:
    import numpy as np


class Examples(NamedTuple):
    """Prepared texts with their class numbers."""

    texts: list[str]
    classes: "np.ndarray"


class Scores(NamedTuple):
    logits: "np.ndarray"  # rows x classes, at any scale: calibration comes later
    known: "np.ndarray"  # whether the model knows any feature of the row


class Estimator(ABC):
    """Learns class numbers from prepared text. Label names, preparation and calibration are the Classifier's."""

    device = "cpu"

    def __init__(self, settings: Any, classes: int) -> None:
        self.settings = settings
        self.classes = classes

    @abstractmethod
    def fit(self, train: Examples, validation: Examples) -> Self:
        """Learn from `train`. What is chosen on `validation` goes into `self.settings`, so that a refit repeats it."""

    @abstractmethod
    def scores(self, texts: Sequence[str]) -> Scores: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def load(self, folder: Path, gpu: int | None) -> Self:
        """Read what `save` wrote. `gpu` numbers the GPU to use, for models that can."""


@dataclass(frozen=True)
class ModelKind:
    implementation: str  # imported on first use: torch takes seconds
    settings: type[Settings]
    preparation: str
    fast: bool  # fits in seconds on a CPU, so it is refitted on train and validation rows, and never takes a GPU

    def build(self, settings: Settings, classes: int) -> Estimator:
        module, _, name = self.implementation.rpartition(".")
        estimator: Estimator = getattr(import_module(f"kalbur.models.{module}"), name)(settings, classes)
        return estimator


MODELS = {
    "linear": ModelKind("linear.Linear", LinearSettings, "folded", fast=True),
    "transformer": ModelKind("transformer.estimator.Transformer", TransformerSettings, "restored", fast=False),
}
