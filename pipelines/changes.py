"""Turns a night's plan into the changes to write, each named in the column `change`, with all text masked."""

from collections.abc import Callable

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from expectations.rules import is_too_long
from kalbur.config import Task
from pipelines.names import named, quoted
from pipelines.rows import is_text_column, kept_names, kept_struct
from udfs.text import cleaned

TRACKED = ["change", "id", "text_hash", "row_hash", "source_updated_at"]


def _planned(plan: DataFrame, change: str) -> DataFrame:
    return plan.where(F.col("change") == change)


def _masked_kept(task: Task) -> Column:
    kept = F.col("kept")
    for source, name in kept_names(task).items():
        if is_text_column(task, source):
            kept = kept.withField(quoted(name), cleaned(F.col(f"kept.{quoted(name)}")))
    return kept.alias("kept")


def to_score(plan: DataFrame, task: Task) -> DataFrame:
    return _planned(plan, "score").select(*TRACKED, _masked_kept(task), "text")


def left_behind(plan: DataFrame, classified: DataFrame, task: Task) -> DataFrame:
    """For a rescore: published rows whose current version is no longer in the source, with their stored text."""
    rows = classified.join(plan.where(F.col("change").isNotNull()).select("id"), "id", "left_anti")
    if task.mode == "snapshot":
        rows = rows.join(plan.select("id"), "id", "left_semi")
    kept = kept_struct([named(name) for name in sorted(kept_names(task).values())])
    return rows.select(F.lit("score").alias("change"), *TRACKED[1:], kept, "text")


def scored(rows: DataFrame, predict: Callable[[Column], Column]) -> DataFrame:
    predicted = rows.select(*TRACKED, "kept", predict(F.col("text")).alias("prediction"))
    by_model = [F.col("prediction.label").alias("model_label"), F.lit("model").alias("labelled_by")]
    return predicted.select(*TRACKED, "kept", "prediction.*", *by_model)


def refreshed(plan: DataFrame, task: Task) -> DataFrame:
    return _planned(plan, "refresh").select(*TRACKED, _masked_kept(task))


def rejected(plan: DataFrame) -> DataFrame:
    text = cleaned(F.when(~is_too_long(F.col("text")), F.col("text"))).alias("text")
    return _planned(plan, "reject").select(*TRACKED, text, "reason", "row_key")


def withdrawn(plan: DataFrame) -> DataFrame:
    """The ids that were classified and now break a rule."""
    return _planned(plan, "reject").where("published").select("id", F.lit("withdraw").alias("change")).distinct()


def deleted(plan: DataFrame, classified: DataFrame) -> DataFrame:
    """The ids that were classified and are gone from the source."""
    return classified.join(plan.select("id"), "id", "left_anti").select("id", F.lit("delete").alias("change"))


def released(plan: DataFrame, quarantine: DataFrame, task: Task) -> DataFrame:
    """Quarantined rows that were mended, replaced by another version or, in a snapshot, removed."""
    judged = plan.where(~F.col("outcome").isin("duplicate", "forgotten"))
    passed = quarantine.join(judged.where(F.col("row_key").isNotNull()).select("row_key"), "row_key", "left_anti")
    replaced = passed.join(judged.where("id_rejected").select("id"), "id", "left_semi")
    if task.mode == "snapshot":
        removed = passed.join(plan.where("id_rejected").select("id"), "id", "left_anti")
    else:
        # A row with no id is mended when its content turns up under a new id: one row for each such id.
        new_ids = judged.where(F.col("fresh") & F.col("id").isNotNull() & ~F.col("published"))
        place = F.row_number().over(Window.partitionBy("row_hash").orderBy("row_key"))
        waiting = passed.where(F.col("id").isNull()).withColumn("place", place)
        removed = waiting.join(new_ids.groupBy("row_hash").count(), "row_hash").where("place <= count")
    return replaced.select("row_key").union(removed.select("row_key")).withColumn("change", F.lit("release"))
