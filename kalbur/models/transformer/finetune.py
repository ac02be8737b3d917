"""The fine-tuning loop: batches of similar length, mixed precision and early stopping."""

import logging
import math
from typing import Any

import numpy as np
import torch
from torch.nn.attention import sdpa_kernel
from torch.nn.functional import cross_entropy
from transformers import get_linear_schedule_with_warmup

from kalbur.models.settings.neural import TransformerSettings
from kalbur.models.transformer.device import training_dtype
from kalbur.models.transformer.scoring import ATTENTION, Scorer, padded_forward

log = logging.getLogger(__name__)

Encoded = tuple[list[list[int]], np.ndarray]  # token rows and their classes

ENOUGH_STEPS = 750
BATCHES_SORTED_TOGETHER = 50


class FineTuner:
    """Trains a network in place and leaves it with the weights of its best epoch."""

    def __init__(self, network: Any, settings: TransformerSettings, train_rows: int) -> None:
        self.network, self.settings = network, settings
        steps = math.ceil(train_rows / settings.batch_size)
        self.epochs = settings.epochs or min(10, max(3, round(ENOUGH_STEPS / steps)))
        network.get_input_embeddings().requires_grad_(not settings.freeze_embeddings)
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        groups = [
            {"params": [weight for weight in self.weights if weight.dim() > 1], "weight_decay": settings.weight_decay},
            {"params": [weight for weight in self.weights if weight.dim() <= 1], "weight_decay": 0.0},
        ]
        rate = settings.learning_rate or 4e-5 * 768 / network.config.hidden_size
        self.optimizer = torch.optim.AdamW(groups, lr=rate, fused=True)
        self.schedule = get_linear_schedule_with_warmup(self.optimizer, steps * self.epochs // 10, steps * self.epochs)
        self.dtype = training_dtype(network.device)
        self.scaler = torch.amp.GradScaler(enabled=self.dtype == torch.float16)
        self.pieces = 1  # how many parts a batch is cut into, so that each fits in memory

    def run(self, train: Encoded, validation: Encoded) -> None:
        random = np.random.default_rng(self.settings.seed)
        lengths = np.array([len(row) for row in train[0]])
        best, best_epoch, best_weights = (-math.inf, -math.inf), 0, self._copy_weights()
        for epoch in range(1, self.epochs + 1):
            self.network.train()
            for batch in _batches(lengths, self.settings.batch_size, random):
                self._step(train, batch)
            accuracy, loss = self._validate(validation)
            log.info("epoch %d of %d: validation accuracy %.3f, loss %.3f", epoch, self.epochs, accuracy, loss)
            if (accuracy, -loss) > best:
                best, best_epoch, best_weights = (accuracy, -loss), epoch, self._copy_weights()
            elif epoch - best_epoch >= self.settings.patience:
                break
        self.optimizer.zero_grad()
        for weight, saved in zip(self.weights, best_weights, strict=True):
            weight.data.copy_(saved)

    def _step(self, train: Encoded, batch: np.ndarray) -> None:
        while True:
            try:
                self._backward(train, batch)
                break
            except torch.OutOfMemoryError:
                if self.pieces >= len(batch):
                    raise
                self.pieces *= 2
        self.scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(self.weights, 1.0, foreach=True)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.schedule.step()

    def _backward(self, train: Encoded, batch: np.ndarray) -> None:
        self.optimizer.zero_grad()
        for piece in np.array_split(batch, min(self.pieces, len(batch))):
            with self._autocast(), sdpa_kernel(ATTENTION):
                logits = padded_forward(self.network, [train[0][index] for index in piece])
            classes = torch.as_tensor(train[1][piece], device=logits.device)
            self.scaler.scale(cross_entropy(logits.float(), classes, reduction="sum") / len(batch)).backward()

    def _validate(self, validation: Encoded) -> tuple[float, float]:
        with self._autocast():
            logits = torch.from_numpy(Scorer(self.network.eval())(validation[0]))
        classes = torch.as_tensor(validation[1])
        return (logits.argmax(1) == classes).float().mean().item(), cross_entropy(logits, classes).item()

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.network.device.type, self.dtype, enabled=self.dtype != torch.float32)

    def _copy_weights(self) -> list[torch.Tensor]:
        return [weight.detach().to("cpu", copy=True) for weight in self.weights]


def _batches(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Every row once, in shuffled batches whose rows are about equally long."""
    shuffled, span = random.permutation(len(lengths)), size * BATCHES_SORTED_TOGETHER
    pools = np.split(shuffled, range(span, len(shuffled), span))
    order = np.concatenate([pool[np.argsort(lengths[pool], kind="stable")] for pool in pools])
    batches = np.split(order, range(size, len(order), size))
    return [batches[index] for index in random.permutation(len(batches))]
