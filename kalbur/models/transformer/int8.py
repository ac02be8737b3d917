"""Matrix products in 8-bit integers, for x86 CPUs. A row that their rounding could relabel is scored again.

Inputs are rounded token by token, so a row's result does not depend on its batch.
"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor
from torch.nn.functional import pad

from kalbur.models.neural.batching import Scorer
from kalbur.models.neural.tokens import Rows, ScoreRows
from kalbur.models.transformer.dense import Dense, MakeProduct

log = logging.getLogger(__name__)

LARGEST_WEIGHT = 63  # AVX2 sums two products in 16 bits, which larger weights could overflow
TRAILER = 8  # bytes after each rounded token: its step and its lowest value, in fp32
FEWEST_ROWS, MOST_ROWS = 200, 500  # to calibrate on
COVERED = 0.995  # the share of those rows whose error is within the margin
MAX_RESCORED = 0.25  # beyond this share of rows, int8 saves next to nothing
MAX_DRIFT = 0.01  # the mean change of a row's probabilities
CPU = torch.device("cpu")


def has_int8(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


class Int8:
    """`moments`, each input's mean and deviation, keep the few very large inputs of a BERT from drowning the rest."""

    def __init__(self, weight: Tensor, bias: Tensor, moments: Tensor | None) -> None:
        self.levelling = None
        if moments is not None:
            mean, deviation = moments
            size = (_floored(deviation) / _floored(weight.square().mean(0).sqrt())).sqrt()
            self.levelling, weight, bias = (-mean / size, 1 / size), weight * size, bias + weight @ mean
        self.steps = weight.abs().amax(1).clamp_min(1e-20) / LARGEST_WEIGHT
        rounded = (weight / self.steps[:, None]).round()
        self.weight = torch.ops.onednn.qlinear_prepack(pad(rounded.to(torch.int8), (0, TRAILER)), None)
        self.bias, self.sums, self.zeros = bias, rounded.sum(1) * self.steps, torch.zeros(len(bias), dtype=torch.int64)

    def __call__(self, inputs: Tensor) -> Tensor:
        product, step, lowest = self._multiply(inputs)
        return torch.addcmul(self.bias, product, step, out=product).addcmul_(lowest, self.sums)

    def activated(self, inputs: Tensor) -> Tensor:
        activated: Tensor = torch.ops.aten.gelu_(self(inputs))
        return activated

    def onto(self, residual: Tensor, inputs: Tensor) -> Tensor:
        product, step, lowest = self._multiply(inputs)
        return residual.addcmul_(product, step).addcmul_(lowest, self.sums)

    def _multiply(self, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        if self.levelling:
            inputs = torch.addcmul(self.levelling[0], inputs, self.levelling[1])
        rounded = torch.ops.quantized.embedding_bag_byte_prepack(inputs)  # torch's one-pass rounding by row
        step, lowest = rounded[:, -TRAILER:].flatten().clone().view(torch.float32).view(-1, 2).split(1, dim=1)
        product = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 0, self.weight, self.steps, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product, step, lowest


class _Watched(Dense):
    """Sums up the inputs that come straight from a norm, which is where the very large ones are."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__(weight, bias, CPU, torch.float32)
        self.tokens, self.sums = 0, torch.zeros(2, weight.shape[1], dtype=torch.float64)

    def __call__(self, inputs: Tensor) -> Tensor:
        return super().__call__(self._watch(inputs))

    def activated(self, inputs: Tensor) -> Tensor:
        return super().activated(self._watch(inputs))

    def moments(self) -> Tensor:
        mean, square = self.sums / self.tokens
        return torch.stack([mean, (square - mean**2).clamp_min(0).sqrt()]).float()

    def _watch(self, inputs: Tensor) -> Tensor:
        self.tokens += len(inputs)
        self.sums += torch.stack([inputs.sum(0), inputs.square().sum(0)])
        return inputs


@dataclass(frozen=True)
class Rounding:
    """What a model needs in order to score in int8."""

    moments: Mapping[str, Tensor]
    margin: float = 0.0  # a row whose best logit leads by less is scored again

    @classmethod
    def calibrate(cls, scorer_with: Callable[[MakeProduct], Scorer], rows: Rows) -> Self | None:
        """Compare int8 with fp32 on rows that were not fitted on. None if they are too few, or int8 is too coarse."""
        if len(rows) < FEWEST_ROWS:
            return None
        rows = [rows[index] for index in np.random.default_rng(0).permutation(len(rows))[:MOST_ROWS]]
        watched: dict[str, _Watched] = {}
        exact = scorer_with(lambda name, weight, bias: watched.setdefault(name, _Watched(weight, bias)))(rows)
        moments = {name: product.moments() for name, product in watched.items() if product.tokens}
        rough = scorer_with(cls(moments).product)(rows)
        lead = _lead(rough, rough.argmax(1))
        margin = float(np.quantile(abs(lead - _lead(exact, rough.argmax(1))), COVERED))
        rescored, drift = np.mean(lead < margin), abs(softmax(rough, 1) - softmax(exact, 1)).max(1).mean()
        good = rescored <= MAX_RESCORED and drift <= MAX_DRIFT
        log.info(
            f"int8 moves a probability by {drift:.4f} on average and leaves {rescored:.1%} of rows in doubt, "
            f"so a CPU will {'' if good else 'not '}use it"
        )
        return cls(moments, margin) if good else None

    def product(self, name: str, weight: Tensor, bias: Tensor) -> Int8:
        return Int8(weight, bias, self.moments.get(name))

    def checked(self, rough: Scorer, exact: ScoreRows, rows: Rows) -> np.ndarray:
        logits = rough(rows)
        close = np.flatnonzero(_lead(logits, logits.argmax(1)) < self.margin)
        logits[close] = exact([rows[index] for index in close])
        return logits


def _lead(logits: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """How far each row's given class is ahead of the best other one."""
    given = np.arange(logits.shape[1]) == classes[:, None]
    return np.asarray(logits[given] - np.where(given, -np.inf, logits).max(1))


def _floored(sizes: Tensor) -> Tensor:
    return sizes + 0.01 * sizes.mean() + 1e-12
