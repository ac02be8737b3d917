"""What the torch models have in common: a tokenizer on the CPU, and a network that may be on a GPU."""

from abc import abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from kalbur.models.estimator import Estimator, Scores, SharedGpu
from kalbur.models.neural.sharing import Order, SharedScorer
from kalbur.models.neural.tokens import ScoreRows, Tokens

CHUNK_ROWS = 2000  # about one GPU batch of short texts


class NeuralEstimator(Estimator):
    tokenizer: Tokens
    scorer: ScoreRows  # the quickest that the device allows
    fp32_scorer: ScoreRows

    def scores(self, texts: Sequence[str]) -> Scores:
        if self.device.startswith("cuda") and len(texts) > CHUNK_ROWS:
            return self._overlapped(texts)
        rows = self.tokenizer.encode(texts)
        return Scores(self.scorer(rows), self.tokenizer.known(rows))

    def in_full_precision(self) -> Self:
        precise = type(self)(self.settings, self.labels)  # `copy` would place the network again, as unpickling does
        vars(precise).update(vars(self), scorer=self.fp32_scorer)
        return precise

    def load(self, folder: Path, gpu: int | None) -> Self:
        self._read(folder)
        if not isinstance(gpu, SharedGpu):
            return self._place(gpu)
        shared = SharedScorer(Order(type(self), self.settings, self.labels, folder.resolve(), int(gpu)))
        self.scorer = shared
        self.fp32_scorer = partial(shared, fp32=True)
        self.device = shared.device
        return self

    @abstractmethod
    def _read(self, folder: Path) -> None:
        """Open the tokenizer and the weights, on the CPU."""

    @abstractmethod
    def _place(self, gpu: int | None) -> Self:
        """Set `scorer`, `fp32_scorer` and `device`."""

    def _overlapped(self, texts: Sequence[str]) -> Scores:
        """Tokenize each chunk while the GPU scores the one before."""
        logits, known = [], []
        with ThreadPoolExecutor(1) as scoring:
            for start in range(0, len(texts), CHUNK_ROWS):
                rows = self.tokenizer.encode(texts[start : start + CHUNK_ROWS])
                logits.append(scoring.submit(self.scorer, rows))
                known.append(self.tokenizer.known(rows))
        return Scores(np.concatenate([chunk.result() for chunk in logits]), np.concatenate(known))
