"""Compacts and vacuums the tables, and prunes old models."""

import logging
from dataclasses import dataclass

from pipelines import registry
from pipelines.reports import FOLDER as REPORTS
from pipelines.run import recorded_run
from pipelines.schemas import SHARED
from pipelines.warehouse import Warehouse

log = logging.getLogger(__name__)

ALL_TASKS = "(all)"
OWN_TABLES = ("classified", "quarantine", "corrections", "daily")


@dataclass(frozen=True)
class Upkeep:
    files: dict[str, tuple[int, int]]  # each table's data files, before and after
    pruned: list[str]


def maintain(warehouse: Warehouse, keep_models: int, purge_history: bool = False) -> Upkeep:
    """It locks one task or table at a time, so it can run beside the jobs. Others' tables are left alone."""
    with recorded_run(warehouse, ALL_TASKS, "maintain"):
        tasks = warehouse.read("models").select("task").distinct().collect() if warehouse.has("models") else []
        pruned = [model for (task,) in sorted(tasks) for model in _prune(warehouse, task, keep_models)]
        ours, files = {*SHARED, *(f"{task}_{kind}" for (task,) in tasks for kind in OWN_TABLES)}, {}
        for table in (table for table in warehouse.tables() if table in ours):
            log.info("maintaining %s", table)
            with warehouse.writing(table):
                files[table] = _compact(warehouse, table)
                if purge_history:
                    warehouse.purge_history(table)
                else:
                    warehouse.delta(table).vacuum()
    return Upkeep(files, pruned)


def _compact(warehouse: Warehouse, table: str) -> tuple[int, int]:
    def count() -> int:
        return int(warehouse.delta(table).detail().collect()[0].numFiles)

    before = count()
    if before < 2 or table.endswith("_corrections"):  # the times of its files put waiting corrections in order
        return before, before
    warehouse.delta(table).optimize().executeCompaction()
    return before, count()


def _prune(warehouse: Warehouse, task: str, keep: int) -> list[str]:
    """A training report goes with the last of its run's models."""
    with warehouse.lock(f"{task}.train"), warehouse.lock(f"{task}.classify"):  # a night may be scoring with an old one
        pruned = registry.remove(
            warehouse, [*registry.prunable(warehouse, task, keep), *registry.strays(warehouse, task)]
        )
        runs, reports = (
            {model.run_id for model in registry.listed(warehouse, task) if model.path},
            warehouse.root / REPORTS / task,
        )
        for name in reports.children():
            if name.startswith("train-") and name.removeprefix("train-").removesuffix(".html") not in runs:
                (reports / name).delete()
    return pruned
