"""One job on one task: its identity, its quality checks and its row in `runs`."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from expectations.gate import Check, judge
from kalbur.errors import GateError, describe
from pipelines.warehouse import Warehouse


@dataclass
class Run:
    warehouse: Warehouse
    task: str
    job: str
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    facts: dict[str, Any] = field(default_factory=dict)  # further columns of its row in `runs`
    id: str = field(init=False)

    def __post_init__(self) -> None:
        self.id = f"{self.started_at:%Y%m%dT%H%M%S}-{secrets.token_hex(3)}"

    def write(self, table: str, rows: pd.DataFrame | DataFrame) -> None:
        """Add rows to a shared table, marked as this run's."""
        frame = self.warehouse.frame(table, rows) if isinstance(rows, pd.DataFrame) else rows
        self.warehouse.append(table, frame.withColumns({"run_id": F.lit(self.id), "task": F.lit(self.task)}))

    def gate(self, checks: list[Check], context: Callable[[], str] = str) -> None:
        """Record the checks, and stop the run if any fails."""
        results = judge(checks)
        self.write("quality_checks", results)
        failed = results[~results.passed]
        if len(failed):
            lines = [
                f"  {row.check} is {row.observed}, expected {row.expected}. {row.fix}" for row in failed.itertuples()
            ]
            raise GateError(
                "\n".join(filter(None, ["The quality gate failed; nothing was published.", *lines, context()]))
            )


@contextmanager
def recorded_run(warehouse: Warehouse, task: str, job: str) -> Iterator[Run]:
    """A run that leaves one row in `runs`, however it ends. Two runs of one job on one task take turns."""
    with warehouse.lock(f"{task}.{job}"):
        run, started = Run(warehouse, task, job), time.perf_counter()

        def record(status: str, error: str | None = None) -> None:
            row = {"job": job, "status": status, "started_at": run.started_at, "seconds": time.perf_counter() - started}
            run.write("runs", pd.DataFrame([row | run.facts | {"error": error}]))

        try:
            warehouse.create_schema()
            yield run
            warehouse.register()
        except Exception as error:
            with suppress(Exception):  # the first failure is the one to report
                record("gate_failed" if isinstance(error, GateError) else "failed", describe(error))
            raise
        record("succeeded")
