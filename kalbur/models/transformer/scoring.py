"""The quickest forward pass that a network and a device allow."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import sdpa_kernel

from kalbur.models.neural.batching import Scorer, padded
from kalbur.models.neural.device import describe, scoring_dtype
from kalbur.models.neural.tokens import Rows, ScoreRows
from kalbur.models.transformer.attention import KERNELS
from kalbur.models.transformer.dense import MakeProduct
from kalbur.models.transformer.int8 import CPU, Rounding, has_int8
from kalbur.models.transformer.packed import PackedEncoder, can_pack
from kalbur.models.transformer.stored import Stored

BATCH_TOKENS = {"cpu": 1024, "cuda": 65536}  # a CPU's batch should stay in its cache


class Scorers(NamedTuple):
    quick: ScoreRows
    fp32: ScoreRows
    device: str  # with the quick one's precision


class _OnDemand:
    """A scorer that is made when it is first called, since it holds another copy of the weights."""

    def __init__(self, make: Callable[[], Scorer]) -> None:
        self.make = cache(make)
        self.making = Lock()

    def __call__(self, rows: Rows) -> np.ndarray:
        with self.making:
            scorer = self.make()
        return scorer(rows)


def scorers_for(stored: Stored, device: torch.device) -> Scorers:
    """Make what turns rows into logits on the device."""
    dtype = scoring_dtype(device)
    quick, fp32 = _quick_and_fp32(partial(_stored_scorer, stored, device), dtype)
    if can_pack(stored.config) and has_int8(device) and (rounding := stored.rounding):
        checked = partial(rounding.checked, _cpu_scorer(stored, rounding.product), quick)
        return Scorers(partial(_finite, checked, fp32), fp32, describe(device, torch.int8))
    return Scorers(quick, fp32, describe(device, dtype))


def calibrated(stored: Stored, rows: Rows) -> Stored:
    """The model with what it needs to score in int8, if these rows show that it may."""
    possible = can_pack(stored.config) and has_int8(CPU)
    return stored.with_rounding(Rounding.calibrate(partial(_cpu_scorer, stored), rows) if possible else None)


def live_scorer(network: Any) -> ScoreRows:
    """Make a scorer of a network in training, with the weights that it has now."""
    if can_pack(config := network.config.to_dict()):
        make = partial(packed_scorer, config, network.state_dict(), network.device)
        return _quick_and_fp32(make, scoring_dtype(network.device))[0]
    return padded_scorer(network)


def packed_scorer(
    config: Mapping[str, Any],
    weights: Mapping[str, Tensor],
    device: torch.device,
    dtype: torch.dtype,
    make: MakeProduct | None = None,
) -> Scorer:
    encoder = PackedEncoder(config, weights, device, dtype, make)
    return Scorer(partial(_attending, encoder), len(encoder.output[1]), BATCH_TOKENS[device.type], pads=False)


def padded_scorer(network: Any) -> Scorer:
    forward = partial(_attending, partial(padded_forward, network))
    return Scorer(forward, network.config.num_labels, BATCH_TOKENS[network.device.type])


def padded_forward(network: Any, rows: Rows) -> Tensor:
    """Hugging Face's own forward pass, which serves any architecture."""
    tokens, real = padded(rows, network.device, network.config.pad_token_id or 0)
    logits: Tensor = network(input_ids=tokens, attention_mask=real.long()).logits
    return logits


def _stored_scorer(stored: Stored, device: torch.device, dtype: torch.dtype) -> Scorer:
    if can_pack(stored.config):
        return packed_scorer(stored.config, stored.weights, device, dtype)
    return padded_scorer(stored.network().to(device, dtype))


def _quick_and_fp32(make: Callable[[torch.dtype], Scorer], dtype: torch.dtype) -> tuple[ScoreRows, ScoreRows]:
    scorer = make(dtype)
    if dtype == torch.float32:
        return scorer, scorer
    fp32 = _OnDemand(partial(make, torch.float32))
    return partial(_finite, scorer, fp32), fp32


def _finite(rough: ScoreRows, fp32: ScoreRows, rows: Rows) -> np.ndarray:
    """Score the rows, and then again in fp32 those that overflowed. fp16 ends at 65,504."""
    logits = rough(rows)
    overflowed = np.flatnonzero(~np.isfinite(logits).all(axis=1))
    if len(overflowed):
        logits[overflowed] = fp32([rows[index] for index in overflowed])
    return logits


def _cpu_scorer(stored: Stored, make: MakeProduct) -> Scorer:
    return packed_scorer(stored.config, stored.weights, CPU, torch.float32, make)


def _attending(forward: Callable[[Rows], Tensor], rows: Rows) -> Tensor:
    with sdpa_kernel(KERNELS):
        return forward(rows)
