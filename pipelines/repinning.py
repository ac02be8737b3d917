"""Keeps a correction with its row when the row's hash or derived id changes, and its text does not.

That happens when a lost secret is replaced, and to a second level that format 1 wrote.
"""

import pandas as pd
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from kalbur.config import Task
from kalbur.data.fingerprints import Fingerprinter
from kalbur.text import clean
from pipelines import corrections
from pipelines.names import named
from pipelines.outputs import Outputs
from pipelines.rows import kept_struct
from pipelines.staging import Staged
from pipelines.warehouse import conform

PINS = ["key", "text_hash", "new_key", "new_hash"]


def repin(outputs: Outputs, task: Task, staged: Staged, fingerprinter: Fingerprinter, derived_ids: bool) -> None:
    """Give tonight's id and hash to each correction that was made for the same text under others.

    It comes before the rows are published, so a night that dies in between leaves nothing to mend.
    """
    applied = corrections.applied(outputs.warehouse, outputs.task) if staged.count("score", "refresh") else None
    if applied is None:
        return
    pins = applied.select(F.col("id").cast("string").alias("key"), "text_hash", "text").dropna().distinct()
    tonight = _with_fingerprints(outputs, task, staged.of("score", "refresh")).select(
        F.col("id").cast("string").alias("new_key"),
        F.col("text_hash").alias("new_hash"),
        F.col("text").alias("new_text"),
        "text_fingerprints",
        "kept",
    )
    columns = [*PINS, "text", "new_text", "text_fingerprints"]
    candidates = tonight.join(F.broadcast(pins), F.expr("key = new_key and text_hash != new_hash")).select(*columns)
    if derived_ids and staged.count("delete"):
        candidates = candidates.union(_under_new_ids(pins, tonight, outputs, staged).select(*columns))
    found: pd.DataFrame = candidates.toPandas()
    is_same = found.text == found.new_text
    if outputs.masking_changed and len(found):
        is_same |= _is_same_under_another_masking(found, task, fingerprinter)
    if is_same.any():
        moved = found.loc[is_same, PINS].drop_duplicates(["key", "text_hash"])
        corrections.move(outputs.warehouse, outputs.task, moved)


def _with_fingerprints(outputs: Outputs, task: Task, rows: DataFrame) -> DataFrame:
    """A second level never sees the unmasked text, so its fingerprints are the first level's."""
    if not task.when or not outputs.masking_changed:
        return rows
    first = outputs.warehouse.read(f"{task.when.task}_classified")
    wanted = rows.select("id", "text_fingerprints").schema
    return rows.drop("text_fingerprints").join(conform(first, wanted), "id", "left")


def _is_same_under_another_masking(found: pd.DataFrame, task: Task, fingerprinter: Fingerprinter) -> pd.Series:
    before = found.text.tolist()
    earlier = fingerprinter.of(before, before)
    now = fingerprinter.of_stored(found.new_text.tolist(), found.text_fingerprints)
    are_twins = [not set(one).isdisjoint(other) for one, other in zip(earlier, now, strict=True)]
    return (found.new_text == clean(before, task.masking.rules)) | pd.Series(are_twins, found.index)


def _under_new_ids(pins: DataFrame, tonight: DataFrame, outputs: Outputs, staged: Staged) -> DataFrame:
    """Pair the corrected rows that tonight deletes with new rows of the same content, one to one."""
    gone = outputs.read(outputs.classified).join(staged.of("delete").select("id"), "id", "left_semi")
    content = F.to_json(F.struct(F.col("text"), kept_struct([named(name) for name in outputs.kept])))
    old = gone.select(F.col("id").cast("string").alias("key"), "text_hash", content.alias("content"))
    old = old.join(F.broadcast(pins), ["key", "text_hash"]).dropDuplicates(["key"])
    new = tonight.withColumn("content", F.to_json(F.struct(F.col("new_text").alias("text"), "kept")))
    new = new.join(F.broadcast(old.select("content")), "content", "left_semi")
    old = old.withColumn("place", F.row_number().over(Window.partitionBy("content").orderBy("key")))
    new = new.withColumn("place", F.row_number().over(Window.partitionBy("content").orderBy("new_key")))
    return old.join(new, ["content", "place"])
