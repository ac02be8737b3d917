"""Attention within each row of a flat run of tokens, with no mask and no padding."""

from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend
from torch.nn.functional import scaled_dot_product_attention

from kalbur.models.neural.device import sent

# cuDNN's attention builds a plan for every new shape, and sorted batches have many shapes.
KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class BlockAttention:
    """Takes each run of equally long rows as one block, so it suits rows that are sorted by length."""

    def __init__(self, lengths: np.ndarray, device: torch.device) -> None:
        self.blocks = [(len(list(run)), length) for length, run in groupby(lengths.tolist())]
        self.bounds = sent(np.concatenate([[0], lengths.cumsum()]).astype(np.int32), device)
        self.starts = self.bounds[:-1]

    def __call__(self, qkv: Tensor, first_only: bool) -> Tensor:
        """From (tokens, 3, heads, head size) to (tokens, width), or to (rows, width) for each row's first token."""
        mixed = []
        pieces = qkv.split([rows * length for rows, length in self.blocks])
        for block, piece in zip(self.blocks, pieces, strict=True):
            query, key, value = piece.unflatten(0, block).permute(2, 0, 3, 1, 4)
            attended = scaled_dot_product_attention(query[:, :, :1] if first_only else query, key, value)
            mixed.append(attended.transpose(1, 2).flatten(2).flatten(0, 1))
        return torch.cat(mixed) if len(mixed) > 1 else mixed[0]


class VarlenAttention(BlockAttention):
    """All rows in one call of FlashAttention."""

    def __call__(self, qkv: Tensor, first_only: bool) -> Tensor:
        from torch.nn.attention.varlen import varlen_attn  # takes seconds, which a CPU need not spend

        query, key, value = qkv.unbind(1)
        query_bounds, longest = self.bounds, max(length for _, length in self.blocks)
        if first_only:
            query = query.index_select(0, self.starts)
            query_bounds = torch.arange(len(self.bounds), dtype=torch.int32, device=qkv.device)
        attended = varlen_attn(query, key, value, query_bounds, self.bounds, 1 if first_only else longest, longest)
        assert isinstance(attended, Tensor)
        return attended.flatten(1)


def attention_for(device: torch.device, dtype: torch.dtype, head_size: int) -> type[BlockAttention]:
    """Choose FlashAttention where it runs: in half precision, from Ampere GPUs on, at certain head sizes."""
    flash = device.type == "cuda" and dtype != torch.float32 and torch.cuda.get_device_capability(device) >= (8, 0)
    return VarlenAttention if flash and head_size % 8 == 0 and head_size <= 256 else BlockAttention
