"""Tells how far a long step has come."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from pyspark import Accumulator

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 15


@contextmanager
def reporting(task: str, scored: Accumulator[int], total: int) -> Iterator[None]:
    finished = Event()

    def report() -> None:
        shown = 0
        while not finished.wait(SECONDS_BETWEEN_LINES):
            if scored.value > shown:
                shown = scored.value
                log.info(f"{task}: scored {min(shown, total):,} of {total:,} rows")

    Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
