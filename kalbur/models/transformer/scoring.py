"""Scores token rows in batches of a fixed token count, and shrinks the batch when memory runs out."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence

from kalbur.models.transformer.packed import PackedEncoder, can_pack

BATCH_TOKENS = {"cpu": 1024, "cuda": 65536}  # a CPU's batch should stay in its cache
# cuDNN's attention builds a plan for every new shape, and sorted batches have many shapes.
ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def padded_forward(network: Any, rows: list[list[int]]) -> Tensor:
    """Hugging Face's own forward pass, which serves any architecture."""
    padding = network.config.pad_token_id or 0
    tokens = pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=padding)
    mask = torch.arange(tokens.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
    logits: Tensor = network(input_ids=tokens.to(network.device), attention_mask=mask.long().to(network.device)).logits
    return logits


class Scorer:
    """Logits from a network that is already on its device, in its precision and in evaluation mode."""

    def __init__(self, network: Any) -> None:
        self.classes = network.config.num_labels
        self.batch_tokens = BATCH_TOKENS[network.device.type]
        self.forward: Callable[[list[list[int]]], Tensor] = (
            PackedEncoder(network) if can_pack(network.config) else partial(padded_forward, network)
        )

    @torch.inference_mode()
    def __call__(self, rows: list[list[int]]) -> np.ndarray:
        order = np.argsort(
            [-len(row) for row in rows], kind="stable"
        )  # longest first: memory runs out at once or never
        logits = np.empty((len(rows), self.classes), np.float32)
        batches: list[Tensor] = []
        done = 0
        with sdpa_kernel(ATTENTION):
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
        if batches:
            logits[order] = torch.cat(batches).float().cpu().numpy()
        return logits
