"""Time and memory."""

import resource
import sys
from collections.abc import Callable
from functools import partial
from time import perf_counter, process_time
from typing import TypeVar

T = TypeVar("T")


def timed(work: Callable[..., T], *arguments: object, clock: Callable[[], float] = perf_counter) -> tuple[T, float]:
    started = clock()
    return work(*arguments), clock() - started


cpu_timed = partial(timed, clock=process_time)


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
