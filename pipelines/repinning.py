"""Keeps a correction with its row when the row's hash or derived id changes, and its text does not.

That happens when a lost secret is replaced, and to a second level that format 1 wrote.
"""

import pandas as pd
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from kalbur.data.same_text import is_same_but_for_masks
from pipelines import corrections
from pipelines.names import named
from pipelines.outputs import Outputs
from pipelines.rows import kept_struct
from pipelines.staging import Staged

PINS = ["key", "text_hash", "new_key", "new_hash"]


def repin(outputs: Outputs, staged: Staged, derived_ids: bool) -> None:
    """Give tonight's id and hash to each correction that was made for the same text under others.

    It comes before the rows are published, so a night that dies in between leaves nothing to mend.
    """
    applied = corrections.applied(outputs.warehouse, outputs.task) if staged.count("score", "refresh") else None
    if applied is None:
        return
    pins = applied.select(F.col("id").cast("string").alias("key"), "text_hash", "text").distinct()
    tonight = staged.of("score", "refresh").select(
        F.col("id").cast("string").alias("new_key"),
        F.col("text_hash").alias("new_hash"),
        F.col("text").alias("new_text"),
        "kept",
    )
    if derived_ids and staged.count("delete"):
        candidates = _under_new_ids(pins, tonight, outputs, staged)
    else:
        candidates = tonight.join(F.broadcast(pins), F.expr("key = new_key and text_hash != new_hash"))
    found: pd.DataFrame = candidates.select(*PINS, "text", "new_text").dropna().toPandas()
    is_same = is_same_but_for_masks if outputs.masking_changed else str.__eq__
    moved = found.loc[[is_same(*texts) for texts in zip(found.text, found.new_text, strict=True)], PINS]
    if len(moved):
        corrections.move(outputs.warehouse, outputs.task, moved.drop_duplicates(["key", "text_hash"]))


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
