"""Training on several processes: each takes part of every batch, and all make the step that one alone would make.

Outside `run_in_team`, a process is a team of one.
"""

import logging
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch import distributed as dist

from kalbur.errors import InputError
from kalbur.models.neural.device import device_of, find_gpu, own_gpus

T = TypeVar("T")


def run_in_team(work: Callable[[], T], rendezvous: str = "env://") -> T:
    """Join the team and do the work. Each process calls this, with torchrun's variables in its environment."""
    gpu, neighbours = find_gpu(), int(os.environ["LOCAL_WORLD_SIZE"])
    if gpu is not None:
        if neighbours > (gpus := len(own_gpus())):
            raise InputError(f"Each of the {neighbours} processes needs a GPU of its own. Set `processes` to {gpus}.")
        torch.cuda.set_device(device_of(gpu))
    backend = "gloo" if gpu is None else "nccl"
    dist.init_process_group(backend, rendezvous, rank=int(os.environ["RANK"]), world_size=int(os.environ["WORLD_SIZE"]))
    if is_first():
        logging.basicConfig(format="%(message)s")
        logging.getLogger("kalbur").setLevel(logging.INFO)
    result = work()
    dist.destroy_process_group()  # after a failure, NCCL would wait here for the others
    return result


def is_first() -> bool:
    return not dist.is_initialized() or dist.get_rank() == 0


def from_first(value: T) -> T:
    """The first process's value, in all of them."""
    box: list[Any] = [value]
    if dist.is_initialized():
        dist.broadcast_object_list(box, src=0)
    shared: T = box[0]
    return shared


def own_part(batch: np.ndarray) -> tuple[np.ndarray, bool]:
    """This process's rows, and whether they count. One with none still needs gradients, of zero, to add."""
    own = batch[dist.get_rank() :: dist.get_world_size()] if dist.is_initialized() else batch
    return (own, True) if len(own) else (batch[:1], False)


def sum_gradients(weights: Sequence[Tensor]) -> None:
    if dist.is_initialized():
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        flat = torch.cat([gradient.flatten() for gradient in gradients])
        dist.all_reduce(flat)
        for gradient, summed in zip(gradients, flat.split([gradient.numel() for gradient in gradients]), strict=True):
            gradient.copy_(summed.view_as(gradient))
