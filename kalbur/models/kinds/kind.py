"""One row of the table of models."""

import math
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from kalbur.models.settings import Settings

if TYPE_CHECKING:
    from kalbur.models.estimator import Estimator


@dataclass(frozen=True)
class ModelKind:
    implementation: str  # a class under kalbur.models, imported on first use: torch takes seconds
    settings: type[Settings]
    preparation: str  # the default
    fast: bool = False  # fits in seconds, so it is refitted on train and validation rows, and calibrated out of fold
    neural: bool = False  # runs on torch, on a GPU if there is one
    unlabelled: bool = False  # learns from unlabelled text too
    max_rows: float = math.inf  # train rows and labels beyond which it would take hours, or too much memory
    max_labels: float = math.inf

    def build(self, settings: Settings, labels: list[str]) -> "Estimator":
        module, _, name = self.implementation.rpartition(".")
        estimator: Estimator = getattr(import_module(f"kalbur.models.{module}"), name)(settings, labels)
        return estimator
