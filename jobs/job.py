"""What `train` and `classify` share: one Spark for all their tasks, and a summary for the scheduler."""

import json
import os
import time
from argparse import ArgumentParser
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any, Self

from jobs.runner import exit_code, for_each, open_warehouse
from kalbur.errors import cannot_write, describe

if TYPE_CHECKING:
    from kalbur.config import Config, Task
    from pipelines.warehouse import Warehouse


def add_summary(parser: ArgumentParser) -> None:
    parser.add_argument("--summary", type=Path, metavar="FILE", help="write the exit code and each task's run as JSON")


@dataclass
class Job:
    """Enter it before the config is read, so that the summary tells of any failure."""

    summary: Path | None
    code: int | None = None  # as a killed job leaves it
    runs: list[dict[str, Any]] = field(default_factory=list)

    def __enter__(self) -> Self:
        self._write(None)
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Exception):
            self.code = exit_code(error)
        self._write(describe(error) if isinstance(error, Exception) else None)

    def run(
        self, config: "Config", tasks: Mapping[str, "Task"], work: Callable[["Warehouse", str, "Task"], str]
    ) -> int:
        from expectations.judging import warm_up

        if "PYSPARK_GATEWAY_PORT" in os.environ:  # under spark-submit
            Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
        warm_up()
        warehouse = open_warehouse(config)
        self.runs = warehouse.finished
        self.code = for_each(tasks, partial(work, warehouse))
        return self.code

    def _write(self, error: str | None) -> None:
        if not self.summary:
            return
        content = {"exit_code": self.code, "error": error, "runs": self.runs}
        try:
            self.summary.write_text(json.dumps(content, indent=2, default=datetime.isoformat) + "\n")
        except OSError as failure:
            raise cannot_write(self.summary, failure, "--summary") from failure


def _end_with(parent: int) -> None:
    """A scheduler that stops `spark-submit` stops only its JVM. A training would go on for hours, and hold its lock."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
