"""A fitted calibration: the map from a model's logits to ones whose softmax can be trusted."""

from typing import NamedTuple

import numpy as np

LEAD = 1e-4  # by which the label's logit stays the highest, so that it does in float32 too


class Scaling(NamedTuple):
    """The temperature and the biases settle the label. The matrix and its offsets only refine the probabilities."""

    temperature: float = 1.0
    biases: np.ndarray | None = None  # one for each label
    matrix: np.ndarray | None = None  # labels x labels: how much one label's centred logit speaks for another
    offsets: np.ndarray | None = None

    def apply(self, logits: np.ndarray) -> np.ndarray:
        """Return the calibrated logits, in a new array.

        Where the matrix prefers another label, the two end level, and so below a probability of one half.
        """
        scaled: np.ndarray = np.divide(logits, self.temperature, dtype=np.float64)
        if self.biases is not None:
            scaled += self.biases
        if self.matrix is None:
            return scaled
        refined: np.ndarray = centred(scaled) @ self.matrix + self.offsets
        refined[np.arange(len(scaled)), scaled.argmax(axis=1)] = refined.max(axis=1) + LEAD
        return refined


def centred(logits: np.ndarray) -> np.ndarray:
    return np.asarray(logits - logits.mean(axis=1, keepdims=True))
