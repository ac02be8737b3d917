"""What each training step gets: its rows, its learning rate, and how many levels it may change."""

import math

import numpy as np

from kalbur.models.settings.neural import LoopSettings

ENOUGH_STEPS = 750
BATCHES_SORTED_TOGETHER = 50
SLANTED_FLOOR = 1 / 32  # of the peak rate, as in ULMFiT


class Plan:
    """The course of one run. It holds no state, so a run can resume at any step."""

    def __init__(self, settings: LoopSettings, rows: int, levels: int) -> None:
        self.settings, self.levels = settings, levels
        self.steps_per_epoch = math.ceil(rows / settings.batch_size)
        enough = ENOUGH_STEPS * (2 if settings.gradual_unfreezing else 1)  # unfreezing takes half the run
        self.epochs = settings.epochs or min(10, max(3, round(enough / self.steps_per_epoch)))
        self.steps = self.epochs * self.steps_per_epoch
        self.warmup = self.steps // 10 if settings.warmup_steps is None else settings.warmup_steps

    def rate_share(self, step: int, level: int = 0) -> float:
        """The share of the peak learning rate. Steps count from 0, and levels down from the head."""
        if step < self.warmup:
            share = step / self.warmup
        elif self.settings.schedule == "constant":
            share = 1.0
        else:
            share = (self.steps - step) / (self.steps - self.warmup)
        if self.settings.schedule == "slanted_triangular":
            share = SLANTED_FLOOR + (1 - SLANTED_FLOOR) * share
        return share * self.settings.layer_rate_divisor**-level

    def unfrozen(self, step: int) -> int:
        """How many levels learn. Gradual unfreezing starts with the head, and has freed all by half-way."""
        if not self.settings.gradual_unfreezing:
            return self.levels
        return min(self.levels, 1 + 2 * step * (self.levels - 1) // self.steps)


def similar_batches(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Every row once, in shuffled batches whose rows are about equally long."""
    shuffled, span = random.permutation(len(lengths)), size * BATCHES_SORTED_TOGETHER
    pools = np.split(shuffled, range(span, len(shuffled), span))
    order = np.concatenate([pool[np.argsort(lengths[pool], kind="stable")] for pool in pools])
    batches = np.split(order, range(size, len(order), size))
    return [batches[index] for index in random.permutation(len(batches))]
