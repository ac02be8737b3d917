"""Scores token rows in batches of a fixed token count, and shrinks the batch when memory runs out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from kalbur.models.neural.tokens import Rows


@dataclass
class Scorer:
    forward: Callable[[Rows], Tensor]  # is given rows that are sorted by length
    outputs: int
    batch_tokens: int

    @torch.inference_mode()
    def __call__(self, rows: Rows) -> np.ndarray:
        order = np.argsort([-len(row) for row in rows], kind="stable")
        batches: list[Tensor] = []
        done = 0
        while done < len(rows):
            size = max(1, self.batch_tokens // len(rows[order[done]]))
            batch = [rows[index] for index in order[done : done + size]]
            try:
                batches.append(self.forward(batch))
                done += len(batch)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self.batch_tokens = len(batch) * len(batch[0]) // 2
        logits = np.empty((len(rows), self.outputs), np.float32)
        if batches:  # fetched once, so that a GPU never waits between batches
            logits[order] = torch.cat(batches).float().cpu().numpy()
        return logits
