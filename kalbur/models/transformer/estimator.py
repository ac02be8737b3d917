"""The `transformer` model: any Hugging Face encoder with a classification head."""

from pathlib import Path
from typing import Any, Self

from kalbur.models.estimator import Examples
from kalbur.models.neural.device import device_of, find_gpu
from kalbur.models.neural.estimator import NeuralEstimator
from kalbur.models.settings.neural import TransformerSettings
from kalbur.models.transformer.scoring import calibrated, scorers_for
from kalbur.models.transformer.stored import Stored
from kalbur.models.transformer.tokenizer import BackboneTokenizer


class Transformer(NeuralEstimator):
    settings: TransformerSettings
    stored: Stored

    def fit(self, train: Examples, validation: Examples) -> Self:
        from kalbur.models.transformer.finetune import fine_tune  # scoring does without transformers

        self.stored, self.tokenizer = fine_tune(self.settings, self.labels, train, validation)
        self.settings = self.settings.model_copy(update={"max_tokens": self.tokenizer.max_tokens})
        if self.settings.int8:
            self.stored = calibrated(self.stored, self.tokenizer.encode(validation.texts))
        return self._place(find_gpu())

    def save(self, folder: Path) -> None:
        self.stored.write(folder)

    def __getstate__(self) -> tuple[Any, ...]:
        """Another process makes its own scorer, for its own device."""
        return self.settings, self.labels, self.stored

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        settings, labels, stored = state
        NeuralEstimator.__init__(self, settings, labels)
        self._take(stored)
        self._place(find_gpu())

    def _read(self, folder: Path) -> None:
        self._take(Stored.read(folder))

    def _take(self, stored: Stored) -> None:
        self.stored, self.tokenizer = stored, BackboneTokenizer(stored.files, self.settings.max_tokens)

    def _place(self, gpu: int | None) -> Self:
        self.scorer, self.fp32_scorer, self.device = scorers_for(self.stored, device_of(gpu))
        return self
