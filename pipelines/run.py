"""One job on one task: its identity, its quality checks and its row in `runs`."""

import logging
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, TypeVar

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from expectations.gate import CRITICAL, Check
from expectations.judging import judge
from kalbur.errors import GateError, describe
from pipelines import catalog
from pipelines.storage import Location
from pipelines.warehouse import Warehouse

log = logging.getLogger(__name__)

T = TypeVar("T")
STAMP = "%Y%m%dT%H%M%S"
UNRECORDED = "It ended without a record: it was killed, or could not write to the warehouse."


@dataclass
class Run:
    warehouse: Warehouse
    task: str
    job: str
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    facts: dict[str, Any] = field(default_factory=dict)  # further columns of its row in `runs`
    warnings: list[str] = field(default_factory=list)
    id: str = ""
    _judged: list[pd.DataFrame] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.id = self.id or f"{self.started_at:{STAMP}}-{secrets.token_hex(3)}"

    def write(self, table: str, rows: pd.DataFrame | DataFrame) -> None:
        """Add rows to a shared table, marked as this run's."""
        frame = self.warehouse.frame(table, rows) if isinstance(rows, pd.DataFrame) else rows
        self.warehouse.append(table, frame.withColumns({"run_id": F.lit(self.id), "task": F.lit(self.task)}))

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        log.warning("%s: warning: %s", self.task, message)

    def gate(self, checks: list[Check], context: Callable[[], str] = str) -> None:
        """Judge the checks, and stop the run if a critical one fails."""
        results = judge(checks)
        self._judged.append(results)
        failures = []
        for row in results[~results.passed].itertuples():
            found = f"{row.check} is {row.observed}, expected {row.expected}."
            if row.severity == CRITICAL:
                failures.append(f"  {found} {row.fix}")
            elif row.severity == "warning":
                self.warn(found)
        if failures:
            lines = ["The quality gate failed; nothing was published.", *failures, context()]
            raise GateError("\n".join(filter(None, lines)))

    def write_checks(self) -> None:
        """Write what has been judged so far, in one commit. The end of a run does this too."""
        judged, self._judged = self._judged, []
        if judged:
            self.write("quality_checks", pd.concat(judged))


@contextmanager
def recorded_run(warehouse: Warehouse, task: str, job: str) -> Iterator[Run]:
    """A run that leaves one row in `runs`, however it ends. Two runs of one job on one task take turns.

    A note in `_running` stands for that row until it is written, so the next run can record one that was killed.
    """
    with warehouse.lock(f"{task}.{job}"):
        run, started, notes = (
            Run(warehouse, task, job),
            time.perf_counter(),
            warehouse.root / "_running" / f"{task}.{job}",
        )

        def record(status: str, error: str | None = None) -> None:
            row = _row(run, status, error) | {"seconds": time.perf_counter() - started}
            warehouse.finished.append(row | {"warnings": run.warnings})
            run.write("runs", pd.DataFrame([row]))
            (notes / run.id).delete()

        try:
            _record_killed(run, notes)
            (notes / run.id).write_text("")
            catalog.create_schema(warehouse)
            yield run
            run.write_checks()
            catalog.register(warehouse)
        except Exception as error:
            with suppress(Exception):  # the first failure is the one to report
                run.write_checks()
            with suppress(Exception):
                record("gate_failed" if isinstance(error, GateError) else "failed", describe(error))
            raise
        record("succeeded")


def not_fatal(task: str, step: str, work: Callable[[], T]) -> T | None:
    """A report that fails is not worth losing hours of training for."""
    try:
        return work()
    except Exception as error:
        log.warning("%s: %s failed: %s", task, step, describe(error))
        return None


def _row(run: Run, status: str, error: str | None) -> dict[str, Any]:
    known = {"run_id": run.id, "task": run.task, "job": run.job, "status": status, "started_at": run.started_at}
    return known | run.facts | {"error": error}


def _record_killed(run: Run, notes: Location) -> None:
    warehouse = run.warehouse
    for run_id in notes.children():
        if not warehouse.has("runs") or warehouse.read("runs").where(F.col("run_id") == run_id).isEmpty():
            log.warning("%s: the run %s did not finish; this one takes over", run.task, run_id)
            started_at = datetime.strptime(run_id.partition("-")[0], STAMP).replace(tzinfo=UTC)
            killed = Run(warehouse, run.task, run.job, started_at, id=run_id)
            killed.write("runs", pd.DataFrame([_row(killed, "failed", UNRECORDED)]))
        (notes / run_id).delete()
