"""Why torch cannot use a machine's GPU. torch itself falls back to the CPU, or fails at the first kernel."""

import os
import re
import subprocess
from pathlib import Path

import torch

from kalbur.errors import InputError

DEVICE_FILES = Path("/dev")
DRIVERS = {"12": 525, "13": 580}  # the oldest driver for each major version of CUDA
NO_DEVICES = 6  # an exit code of nvidia-smi
OR_THE_CPU = 'To use the CPU instead, set CUDA_VISIBLE_DEVICES="".'


def refuse_idle_gpu() -> None:
    """Raise if the machine has an NVIDIA GPU that was not hidden on purpose. Call it when torch finds none."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return
    if card := _nvidia_card():
        raise InputError(f"This machine has a GPU that torch cannot use ({card}). {_cause_and_fix(card)} {OR_THE_CPU}")


def require_usable(gpu: int) -> None:
    """Raise unless torch can run on this GPU. It takes none of the GPU's memory."""
    if not torch.cuda.is_available():
        card = _nvidia_card() or "nvidia-smi lists none"
        raise InputError(f"GPU {gpu} was asked for, but torch finds no GPU ({card}). {_cause_and_fix(card)}")
    if gpu >= (count := torch.cuda.device_count()):
        raise InputError(
            f"GPU {gpu} was asked for, but torch finds only {count}, numbered from 0. "
            "Make Spark's discovery script agree with CUDA_VISIBLE_DEVICES."
        )
    capability = torch.cuda.get_device_capability(gpu)
    built_for = torch.cuda.get_arch_list()
    if torch.version.cuda and not any(_runs_on(architecture, capability) for architecture in built_for):
        raise InputError(
            f"torch {torch.__version__} has no kernels for the {torch.cuda.get_device_name(gpu)}, which is "
            f"sm_{capability[0]}{capability[1]}: it was built for {', '.join(built_for)}. Use one of those GPUs "
            f"(sm_75 is a T4), or install a build of torch for this one from pytorch.org. {OR_THE_CPU}"
        )


def _runs_on(architecture: str, capability: tuple[int, int]) -> bool:
    """Tell whether code runs on a GPU: `sm_80` does within its major version, and `compute_80` on any later one."""
    built = divmod(int(re.sub(r"\D", "", architecture)), 10)
    return built <= capability and (architecture.startswith("compute") or built[0] == capability[0])


def _nvidia_card() -> str | None:
    """Describe the machine's first NVIDIA GPU and its driver; None if it has none."""
    command = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        failure = "nvidia-smi does not run"
    else:
        line = (answer.stdout or answer.stderr).strip().partition("\n")[0]
        if answer.returncode == 0:
            return ", driver ".join(line.rsplit(", ", 1))
        if answer.returncode == NO_DEVICES:
            return None
        failure = f"nvidia-smi says: {line}"
    return failure if any(DEVICE_FILES.glob("nvidia[0-9]*")) else None


def _cause_and_fix(card: str) -> str:
    if not torch.version.cuda:
        return f"torch {torch.__version__} is a build without CUDA. Install a CUDA build from pytorch.org."
    if (hidden := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        check = f'Check CUDA_VISIBLE_DEVICES, which is "{hidden}", and that'
    else:
        check = "Check that"
    needed = DRIVERS.get(torch.version.cuda.partition(".")[0])
    driver = re.search(r", driver (\d+)", card)
    if needed and driver and int(driver[1]) < needed:
        return (
            f"torch {torch.__version__} is built for CUDA {torch.version.cuda}, which needs driver {needed} or later. "
            "Upgrade the driver, or install a build of torch for an older CUDA from pytorch.org."
        )
    return f"CUDA does not start. {check} nvidia-smi works for this user; after a driver upgrade, restart the machine."
