"""People's corrections. They wait in `<task>_corrections`, where any engine can insert, until they are settled."""

import logging
from collections.abc import Collection, Iterable, Sequence

import pandas as pd
from delta.exceptions import ConcurrentAppendException
from pyspark.sql import Column, DataFrame, Row, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import DataType

from kalbur.review.verdicts import APPLIED, REFUSED, Correction, Verdict, judge
from kalbur.text import Masking
from pipelines.daily import write_daily
from pipelines.run import Run
from pipelines.schemas.corrections import corrections
from pipelines.warehouse import Warehouse, conform

log = logging.getLogger(__name__)

SETTLED = "_settled"  # in the table's folder: a version of the table in which no row waits
REFUSALS_LOGGED = 20
TRIES = 3


def table_of(task: str) -> str:
    return f"{task}_corrections"


def create(warehouse: Warehouse, name: str, id_type: DataType) -> None:
    """Make the task's corrections table, if there is none."""
    if not warehouse.has(table := table_of(name)):
        warehouse.create(table, corrections(id_type), {})
        (warehouse.root / table / SETTLED).write_text("0")


def submit(warehouse: Warehouse, name: str, rows: Sequence[tuple[str | None, ...]]) -> None:
    """Add corrections that wait: each an `id` as text, a `label`, a `text_hash` and an `origin`."""
    table = table_of(name)
    frame = _frame(warehouse.spark, rows, ["id", "label", "text_hash", "origin"])
    with warehouse.lock(table):
        warehouse.write(table, conform(frame, warehouse.read(table).schema), "append")


def apply_pending(run: Run, labels: Collection[str], masking: Masking) -> int:
    """Settle every correction that waits, and return how many rows took a person's label.

    The caller holds the task's classify lock, and has published nothing yet. The classified table is written first and
    the verdicts second, so a run that dies in between leaves the same work for the next.
    """
    warehouse, table = run.warehouse, table_of(run.task)
    if _nothing_waits(warehouse, table) or not warehouse.has(f"{run.task}_classified"):
        return 0
    with warehouse.lock(table):
        version = warehouse.version(table)  # before the rows are read, so that it covers no later insert
        if not (waiting := _waiting(warehouse.read(table))):
            (warehouse.root / table / SETTLED).write_text(str(version))
            return 0
        rows = classified_rows(warehouse, run.task, (correction.id for correction in waiting))
        verdicts = judge(waiting, {key: row.text_hash for key, row in rows.items()}, labels, masking)
        applied = {verdict.correction.id: verdict.label for verdict in verdicts if verdict.status == APPLIED}
        if applied:
            _relabel(warehouse, run.task, applied.items())
        _record(run, verdicts, rows)
    write_daily(run)
    _tell(run, len(applied), [verdict for verdict in verdicts if verdict.status == REFUSED])
    return len(applied)


def classified_rows(warehouse: Warehouse, name: str, ids: Iterable[str | None]) -> dict[str, Row]:
    """The classified rows that have these ids, each under its id as text."""
    wanted = _frame(warehouse.spark, [(key,) for key in set(ids)], ["key"])
    rows = warehouse.read(f"{name}_classified").select(_key().alias("key"), "text", "text_hash", "label", "labelled_by")
    return {row.key: row for row in rows.join(F.broadcast(wanted), "key", "left_semi").collect()}


def applied(warehouse: Warehouse, name: str) -> DataFrame | None:
    """Every correction that was ever applied, or None if the task has had none."""
    if not warehouse.version(table := table_of(name)):  # version 0 is the empty table
        return None
    return warehouse.read(table).where(F.col("status") == APPLIED).withColumn("label", F.col("settled_label"))


def with_corrections(warehouse: Warehouse, name: str, scored: DataFrame) -> DataFrame:
    """A newly scored row takes the last correction that was made for its id and this very text."""
    if (done := applied(warehouse, name)) is None:
        return scored
    last = done.groupBy(_key().alias("key"), "text_hash").agg(F.max_by("label", "settled_at").alias("corrected"))
    rows = scored.withColumn("key", _key()).join(F.broadcast(last), ["key", "text_hash"], "left")
    corrected, values = F.col("corrected").isNotNull(), _by_person(F.col("corrected"))
    chosen = {column: F.when(corrected, value).otherwise(F.col(column)) for column, value in values.items()}
    return rows.withColumns(chosen).drop("key", "corrected")


def move(warehouse: Warehouse, name: str, pins: pd.DataFrame) -> None:
    """Give the applied corrections of each `key` and `text_hash` the `new_key` and `new_hash`."""
    new = _frame(warehouse.spark, pins.itertuples(index=False, name=None), list(pins.columns))
    same = (_key("old.") == F.col("new.key")) & F.expr(f"old.text_hash = new.text_hash and old.status = '{APPLIED}'")
    id_type = warehouse.read(table_of(name)).schema["id"].dataType
    with warehouse.lock(table_of(name)):
        _update(warehouse, name, new, same, {"id": F.col("new.new_key").cast(id_type), "text_hash": "new.new_hash"})


def _nothing_waits(warehouse: Warehouse, table: str) -> bool:
    """Told from a few files, as opening a Delta table takes Spark a second or two."""
    note, version = warehouse.root / table / SETTLED, warehouse.version(table)
    return version is None or (note.exists() and note.read_text() == str(version))


def _key(table: str = "") -> Column:
    """Ids are compared as text, which no driver-side type can round."""
    return F.col(f"{table}id").cast("string")


def _waits(table: str = "") -> Column:
    return F.col(f"{table}status").isNull() | ~F.col(f"{table}label").eqNullSafe(F.col(f"{table}settled_label"))


def _waiting(table: DataFrame) -> list[Correction]:
    """A column default for the time would shut out most writers, so the time of a row's file stands in."""
    written = F.col("_metadata.file_modification_time").cast("double").alias("written")
    rows = table.where(_waits()).select(_key().alias("key"), "label", "text_hash", written)
    latest = rows.groupBy("key", "label", "text_hash").max("written").collect()
    return sorted((Correction(*row) for row in latest), key=lambda one: (one.written, one.id or ""))


def _frame(spark: SparkSession, rows: Iterable[tuple[str | None, ...]], columns: list[str]) -> DataFrame:
    values = pd.DataFrame(list(rows), columns=columns, dtype=object)
    return spark.createDataFrame(values, ", ".join(f"{name} string" for name in columns))


def _relabel(warehouse: Warehouse, name: str, labels: Iterable[tuple[str | None, str | None]]) -> None:
    new = _frame(warehouse.spark, labels, ["key", "label"]).alias("new")
    merge = warehouse.delta(f"{name}_classified").alias("old").merge(new, _key("old.") == F.col("new.key"))
    columns = warehouse.read(f"{name}_classified").columns  # format 1 has no review_reason until its first night
    values = {column: value for column, value in _by_person(F.col("new.label")).items() if column in columns}
    merge.whenMatchedUpdate(set=values).execute()


def _by_person(label: Column) -> dict:
    return {
        "label": label,
        "confidence": F.lit(1.0),
        "needs_review": F.lit(False),
        "review_reason": F.lit(None).cast("string"),
        "labelled_by": F.lit("person"),
    }


def _record(run: Run, verdicts: Sequence[Verdict], rows: dict[str, Row]) -> None:
    """Write each verdict into the rows that waited for it, with the text that it is pinned to."""
    columns = ["key", "given_label", "given_hash", "label", "status", "reason", "text", "text_hash"]
    lines = []
    for verdict in verdicts:
        given = verdict.correction
        row = None if verdict.status == REFUSED else rows[str(given.id)]
        pin = (row.text, row.text_hash) if row else (None, given.text_hash)
        lines.append((given.id, given.label, given.text_hash, verdict.label, verdict.status, verdict.reason, *pin))
    same = (
        _key("old.").eqNullSafe(F.col("new.key"))
        & F.col("old.label").eqNullSafe(F.col("new.given_label"))
        & F.col("old.text_hash").eqNullSafe(F.col("new.given_hash"))
    )
    values: dict = {name: F.col(f"new.{name}") for name in columns[3:]}
    values |= {"settled_label": F.col("new.label"), "settled_at": F.current_timestamp(), "run_id": F.lit(run.id)}
    _update(run.warehouse, run.task, _frame(run.warehouse.spark, lines, columns), same & _waits("old."), values)


def _update(warehouse: Warehouse, name: str, new: DataFrame, same: Column, values: dict) -> None:
    for tries_left in reversed(range(TRIES)):
        try:
            merge = warehouse.delta(table_of(name)).alias("old").merge(new.alias("new"), same)
            merge.whenMatchedUpdate(set=values).execute()
            return
        except ConcurrentAppendException:  # another engine has inserted meanwhile
            if not tries_left:
                raise


def _tell(run: Run, count: int, refused: Sequence[Verdict]) -> None:
    for verdict in refused[:REFUSALS_LOGGED]:
        log.warning("%s: the correction of id %r is refused. %s", run.task, verdict.correction.id, verdict.reason)
    log.info(f"{run.task}: corrections: {count:,} applied")
    if refused:
        run.warn(f"corrections: {len(refused):,} refused; {table_of(run.task)} has the reasons")
