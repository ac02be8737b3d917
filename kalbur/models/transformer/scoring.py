"""The quickest forward pass that a Hugging Face network allows."""

from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence

from kalbur.models.neural.batching import Scorer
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


def scorer_for(network: Any) -> Scorer:
    """For a network that is already on its device, in its precision and in evaluation mode."""
    forward = PackedEncoder(network) if can_pack(network.config) else partial(padded_forward, network)

    def attend(rows: list[list[int]]) -> Tensor:
        with sdpa_kernel(ATTENTION):
            return forward(rows)

    return Scorer(attend, network.config.num_labels, BATCH_TOKENS[network.device.type])
