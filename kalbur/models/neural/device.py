"""Which device and which precision torch should use."""

import os

import numpy as np
import torch

from kalbur.models.neural import assigned
from kalbur.models.neural.usable import refuse_idle_gpu, require_usable


def own_gpus() -> list[int]:
    """List the GPUs that this process was assigned, or else the machine's. One that torch cannot reach is an error."""
    if assigned.GPUS:
        return assigned.GPUS
    if torch.cuda.is_available():
        return list(range(torch.cuda.device_count()))
    refuse_idle_gpu()
    return []


def find_gpu(worker: int | None = None) -> int | None:
    """Choose a GPU for the given worker number, taking this process's GPUs in turn; None if it has none.

    With no number, it is that of this process among those that train together on the machine.
    """
    worker = int(os.environ.get("LOCAL_RANK", 0)) if worker is None else worker
    gpus = own_gpus()
    return gpus[worker % len(gpus)] if gpus else None


def device_of(gpu: int | None) -> torch.device:
    """Give the CPU for None, or else the GPU, if torch can run on it."""
    if gpu is None:
        return torch.device("cpu")
    require_usable(gpu)
    return torch.device("cuda", gpu)


def sent(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """The array on the device. From pinned memory, the copy does not wait for the work that a GPU has queued."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def scoring_dtype(device: torch.device) -> torch.dtype:
    """Half precision where the device has it. GPUs take fp16, which is closer to fp32 than bf16 is."""
    return torch.float16 if device.type == "cuda" else training_dtype(device)


def training_dtype(device: torch.device) -> torch.dtype:
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.get_device_capability(device) >= (8, 0) else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def describe(device: torch.device, dtype: torch.dtype) -> str:
    name = f"{device} {torch.cuda.get_device_name(device)}" if device.type == "cuda" else "cpu"
    return f"{name} ({str(dtype).removeprefix('torch.')})"


def autocast(device: torch.device) -> torch.autocast:
    """Train in half precision where the device has it, with the weights kept in fp32."""
    dtype = training_dtype(device)
    return torch.autocast(device.type, dtype, enabled=dtype != torch.float32)
