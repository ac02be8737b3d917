"""One task's night: read, settle, plan, gate, score once, publish."""

import logging
from pathlib import Path

from pyspark import StorageLevel
from pyspark.sql import DataFrame

from expectations import gate
from kalbur.config import Task
from pipelines import corrections, registry
from pipelines.forgotten import Forgotten
from pipelines.levels import second_level
from pipelines.night import Night
from pipelines.outputs import Outputs
from pipelines.plan import count_rows, plan_rows
from pipelines.retyping import with_stored_types
from pipelines.rows import normalise, source_columns, with_one_spelling
from pipelines.run import Run, recorded_run
from pipelines.salts import salt_of
from pipelines.settling import settle
from pipelines.sources import read_source, source_failures
from pipelines.staging import Staging
from pipelines.user_suite import check_source
from pipelines.warehouse import Warehouse

log = logging.getLogger(__name__)


def classify(warehouse: Warehouse, name: str, configured: Task, folder: Path, rescore: bool = False) -> Run:
    with recorded_run(warehouse, name, "classify") as run:
        model, staging = registry.find_model(warehouse, name), Staging(warehouse, name)
        run.facts["model_id"] = model.model_id
        if model.target_precision != configured.target_precision:
            run.warn(f"target_precision has changed since {model.model_id} was trained. Train again for it to count.")
        log.info("%s: reading the source", name)
        source, task = _read(warehouse, folder, with_one_spelling(configured))
        plan = None
        try:
            with source_failures(None if task.when else task.source):
                rows = _normalised(warehouse, name, task, source, rescore)
                outputs = Outputs(warehouse, name, task, rows.schema)
                if staging.was_publishing:
                    outputs.finish_interrupted()
                settled = settle(Forgotten(warehouse, folder, name, configured).mark(rows), bool(task.id))
                published, quarantine = outputs.read(outputs.classified), outputs.read(outputs.quarantine)
                plan = plan_rows(settled, published, quarantine, rescore=rescore, dated=outputs.same_dates)
                counts = count_rows(plan.persist(StorageLevel.DISK_ONLY))  # so that memory does not grow with the rows
                checks = gate.schema_suite(source.schema, task.text, task.id) if counts.read else []
                checks += check_source(run, folder, configured)
            night = Night(run, task, model, outputs, plan, counts, rescore)
            night.check(checks)
            corrections.apply_pending(run, model.labels)
            night.publish(staging)
        finally:
            if plan is not None:
                plan.unpersist()
            staging.changes.delete()
        staging.folder.delete()
    return run


def _read(warehouse: Warehouse, folder: Path, task: Task) -> tuple[DataFrame, Task]:
    if task.when:
        return second_level(warehouse, task, task.when)
    columns = source_columns(task)
    return read_source(warehouse.spark, task.source, folder, columns, task.where, dates=task.updated_at), task


def _normalised(warehouse: Warehouse, name: str, task: Task, source: DataFrame, rescore: bool) -> DataFrame:
    first_night = not warehouse.has(f"{name}_classified")
    typed = source if first_night else with_stored_types(source, task, warehouse.read(f"{name}_classified"))
    can_start_over = rescore and (bool(task.id) or task.mode == "snapshot")  # derived ids depend on the salt
    return normalise(typed, task, salt_of(warehouse, name, may_create=first_night or can_start_over))
