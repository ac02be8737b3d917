"""XGBoost as a learner."""

from pathlib import Path
from typing import Any

import numpy as np
import xgboost

from kalbur.models.counts.learner import Learner, Rows
from kalbur.models.settings.counts import BoostingSettings


class Boosting(Learner):
    def __init__(self, settings: BoostingSettings, classes: int) -> None:
        self.settings, self.classes = settings, classes

    def fit(self, train: Rows, validation: Rows) -> None:
        """With validation rows and some patience, keep the rounds up to the lowest validation loss."""
        stops = self.settings.patience > 0 and len(validation.classes) > 0
        booster = xgboost.train(
            self._parameters(),
            _matrix(train),
            self.settings.rounds,
            evals=[(_matrix(validation), "validation")] if stops else None,
            early_stopping_rounds=self.settings.patience if stops else None,
            verbose_eval=False,
        )
        self.booster = booster[: booster.best_iteration + 1] if stops else booster

    def _parameters(self) -> dict[str, Any]:
        several = {"objective": "multi:softprob", "num_class": self.classes}
        return ({"objective": "binary:logistic"} if self.classes == 2 else several) | {
            "max_depth": self.settings.max_depth,
            "learning_rate": self.settings.learning_rate,
            "subsample": self.settings.subsample,
            "colsample_bytree": self.settings.column_sample,
            "gamma": self.settings.gamma,
            "max_bin": self.settings.bins,
            "seed": self.settings.seed,
        }

    def logits(self, values: Any) -> np.ndarray:
        margins = self.booster.inplace_predict(values, predict_type="margin", strict_shape=True)
        return np.hstack([np.zeros_like(margins), margins]) if self.classes == 2 else np.array(margins)

    def save(self, folder: Path) -> None:
        self.booster.save_model(folder / "booster.json")

    def load(self, folder: Path) -> None:
        self.booster = xgboost.Booster(model_file=folder / "booster.json")


def _matrix(rows: Rows) -> xgboost.DMatrix:
    return xgboost.DMatrix(rows.values, rows.classes, weight=rows.weights)
