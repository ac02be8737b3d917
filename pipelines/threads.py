"""Small Spark jobs and Delta commits spend most of their time on one core, or waiting. So independent ones overlap."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any


@contextmanager
def in_background(*steps: Callable[[], Any]) -> Iterator[list[Future[Any]]]:
    """The steps run while the block does. All end before the first one's error, if any, is raised."""
    with ThreadPoolExecutor(max(len(steps), 1)) as pool:
        yield (started := [pool.submit(step) for step in steps])
    for step in started:
        step.result()


def side_by_side(*steps: Callable[[], Any]) -> list[Any]:
    """Each step's result."""
    with in_background(*steps) as started:
        return [step.result() for step in started]
