"""The task's own Great Expectations suite, on every column of its source."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

from expectations.gate import Check
from expectations.suite import user_suite
from kalbur.config import Task
from pipelines.run import Run
from pipelines.sources import read_whole

log = logging.getLogger(__name__)

DATA_DOCS = "_data_docs"


def check_source(run: Run, folder: Path, task: Task) -> list[Check]:
    """The suite's verdicts, for the gate. Its Data Docs replace the last run's, whether or not it passed."""
    if task.suite is None:
        return []
    rows = read_whole(run.warehouse.spark, task.source, folder, task.text, task.where)
    docs = run.warehouse.root / DATA_DOCS / run.task
    with TemporaryDirectory() as scratch:
        checks = user_suite(task.suite, rows, Path(scratch), run.id, run.started_at)
        docs.delete()
        docs.upload(Path(scratch))
    log.info("%s: Data Docs are in %s/%s/index.html in the warehouse", run.task, DATA_DOCS, run.task)
    return checks
