"""Starts a team of processes on this machine. They meet through a file, and listen on loopback only.

torchrun is not used: its store listens on every interface, with no authentication, for values that are unpickled.
"""

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch.multiprocessing.spawn import ProcessExitedException, start_processes

from kalbur.errors import KalburError, describe
from kalbur.models.neural import assigned
from kalbur.models.neural.team import run_in_team

LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
RESULT, FAILURE = "result", "failure"


def on_this_machine(processes: int, threads: int, work: Callable[[], object]) -> object:
    """Call `work` in each of the processes. Return what it gave in the first, or raise the earliest error."""
    with TemporaryDirectory(prefix="kalbur-team-") as scratch:  # which only this user can open
        folder = Path(scratch)
        try:
            start_processes(_take_part, (processes, threads, assigned.GPUS, folder, work), processes)
        except ProcessExitedException as error:
            if (folder / FAILURE).exists():
                raise pickle.loads((folder / FAILURE).read_bytes()) from None
            raise KalburError(f"Training stopped, since {error}. If memory ran out, lower `processes`.") from error
        with (folder / RESULT).open("rb") as file:
            return pickle.load(file)


def _take_part(
    rank: int, processes: int, threads: int, gpus: list[int], folder: Path, work: Callable[[], object]
) -> None:
    os.environ.update(dict.fromkeys(["RANK", "LOCAL_RANK"], str(rank)))
    os.environ.update(dict.fromkeys(["WORLD_SIZE", "LOCAL_WORLD_SIZE"], str(processes)))
    os.environ.update(dict.fromkeys(["GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"], LOOPBACK))
    assigned.GPUS = gpus
    torch.set_num_threads(threads)
    try:
        result = run_in_team(work, f"file://{folder / 'store'}")
        if rank == 0:
            with (folder / RESULT).open("wb") as file:
                pickle.dump(result, file)
    except Exception as error:  # a traceback would be printed as it is, and may quote a row
        own = folder / f"{FAILURE}.{rank}"
        own.write_bytes(pickle.dumps(error if isinstance(error, KalburError) else KalburError(describe(error))))
        with suppress(FileExistsError):  # the later errors only say that this process has gone
            (folder / FAILURE).hardlink_to(own)
        os._exit(1)  # at an orderly exit, NCCL would wait for the others
