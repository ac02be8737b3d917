"""One task's night: read, settle, plan, gate, score once, publish."""

import logging
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pyspark import StorageLevel
from pyspark.sql import DataFrame, Row

from expectations import gate
from kalbur.config import Task
from kalbur.data.kept_columns import KEEP_CLEAR, PROSE, describe
from kalbur.models.classifier import stored_masking
from kalbur.models.manifest import routes_by_label
from pipelines import kept, model_files, registry
from pipelines.forgotten import Forgotten, upgrade_entries
from pipelines.levels import second_level
from pipelines.names import named
from pipelines.night import Night
from pipelines.outputs import Outputs
from pipelines.plan import count_rows, plan_rows
from pipelines.replaced import check_replaced
from pipelines.retyping import reconcile_types
from pipelines.rows import (
    has_derived_ids,
    is_text_column,
    kept_in,
    kept_names,
    normalise,
    row_hash,
    source_columns,
    with_one_spelling,
)
from pipelines.run import Run, recorded_run
from pipelines.salts import salt_of
from pipelines.settling import settle
from pipelines.sources import read_source, source_failures
from pipelines.sources.columns import key
from pipelines.staging import Staging
from pipelines.table_settings import TableSettings, masking_digest
from pipelines.user_suite import check_source
from pipelines.warehouse import Warehouse

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Flags:
    """What one night is asked to do beyond the config."""

    rescore: bool = False
    accept_new_texts: bool = False


def classify(warehouse: Warehouse, name: str, configured: Task, folder: Path, flags: Flags) -> Run:
    with recorded_run(warehouse, name, "classify") as run:
        model = registry.find_model(warehouse, name)
        staging = Staging(warehouse, name)
        run.facts["model_id"] = model.model_id
        _advise_retraining(run, model, configured)
        log.info("%s: reading the source", name)
        source, task = _read(warehouse, folder, with_one_spelling(configured))
        plan = None
        try:
            with source_failures(None if task.when else task.source):
                rows, outputs = _normalised(run, task, source, flags.rescore)
                if staging.was_publishing:
                    outputs.finish_interrupted()
                if outputs.stored.masking is None:
                    upgrade_entries(warehouse, folder, name, configured)
                hashed = partial(row_hash, task, outputs.settings.hashed_as)
                settled = settle(Forgotten(warehouse, folder, name, configured).mark(rows, hashed), bool(task.id))
                published = outputs.read(outputs.classified)
                plan = plan_rows(
                    settled,
                    published,
                    outputs.read(outputs.quarantine),
                    rescore=flags.rescore,
                    dated=outputs.same_dates,
                    refresh_all=outputs.rewrites,
                )
                counts = count_rows(plan.persist(StorageLevel.DISK_ONLY))  # so that memory does not grow with the rows
                checks = gate.schema_suite(source.schema, task.text, task.id) if counts.read else []
                checks += check_source(run, folder, configured)
                if not flags.accept_new_texts:
                    checks += check_replaced(folder, task, plan, counts, published)
            night = Night(run, task, model, outputs, plan, counts, flags.rescore, has_derived_ids(configured))
            night.check(checks)
            night.publish(staging)
        finally:
            if plan is not None:
                plan.unpersist()
            staging.changes.delete()
        staging.folder.delete()
    return run


def _advise_retraining(run: Run, model: Row, task: Task) -> None:
    """Say what the model in use lacks, since it was trained under an earlier release or config."""
    if model.target_precision != task.target_precision:
        run.warn(f"target_precision has changed since {model.model_id} was trained. Train again for it to count.")
    manifest = model_files.manifest_of(run.warehouse, model.model_id)
    if not routes_by_label(manifest):
        run.warn(
            f"{model.model_id} has one threshold for all labels, so a rare label can be routed as a common one. "
            "Train again to get a threshold for each label."
        )
    elif stored_masking(manifest) != task.masking.rules:
        run.warn(f"the masking has changed since {model.model_id} was trained. Train again to clear its vocabulary.")


def _read(warehouse: Warehouse, folder: Path, task: Task) -> tuple[DataFrame, Task]:
    if task.when:
        return second_level(warehouse, task, task.when)
    columns = source_columns(task)
    return read_source(warehouse.spark, task.source, folder, columns, task.where, dates=task.updated_at), task


def _normalised(run: Run, task: Task, source: DataFrame, rescore: bool) -> tuple[DataFrame, Outputs]:
    """The source's rows under our own names and in the stored types, and the tables that they go to."""
    warehouse = run.warehouse
    table = f"{run.task}_classified"
    stored = TableSettings.read(warehouse, table)
    classified = warehouse.read(table) if stored else None
    can_start_over = rescore and (not has_derived_ids(task) or task.mode == "snapshot")  # those depend on the salt
    salt = salt_of(warehouse, run.task, may_create=stored is None or can_start_over)
    decisions = _decide_kept(run, task, source, classified, stored or TableSettings())
    masked_whole = [path for path, decision in decisions.items() if kept.is_whole(decision)]
    retyped = reconcile_types(source, task, classified, stored.hashed_as if stored else {}, masked_whole)
    settings = TableSettings(
        id=key(task.id or ""),
        updated_at=task.updated_at or "",
        masking=masking_digest(task.masking.rules),
        kept=decisions,
        hashed_as=retyped.hashed_as,
    )
    rows = normalise(retyped.source, task, salt, retyped.hashed_as)
    return rows, Outputs(warehouse, run.task, rows.schema, settings, stored)


def _decide_kept(
    run: Run, task: Task, source: DataFrame, classified: DataFrame | None, stored: TableSettings
) -> dict[str, str]:
    """How each kept column is masked, and each that has left `keep` but is still in the table."""
    names = kept_names(task)
    known = dict(stored.kept)
    fixed = {output: PROSE for name, output in names.items() if is_text_column(task, name)}
    fixed |= {output: KEEP_CLEAR for name, output in names.items() if task.masking.keeps_clear(name)}
    if task.when:  # its columns are the first level's, which has seen all rows
        first = TableSettings.read(run.warehouse, f"{task.when.task}_classified") or TableSettings()
        fixed = {name: first.kept[name.lower()] for name in names if name.lower() in first.kept}
        known |= first.kept
    tables = [source.select(*(named(name).alias(output) for name, output in names.items()))]
    left = []
    if classified is not None:
        tables.append(classified)
        still_kept = {output.lower() for output in names.values()}
        left = [name for name in kept_in(classified) if name.lower() not in still_kept and stored.masking is None]
    decisions = kept.decide_columns(tables, [*names.values(), *left], known, fixed)
    spelling = {name.lower(): name for table in tables for name in table.columns}
    run.facts["kept"] = {spelling.get(path, path): describe(decision) for path, decision in decisions.items()}
    return decisions
