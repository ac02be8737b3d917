"""Turns a night's plan into the changes to write, each named in the column `change`, with all text masked."""

from collections.abc import Callable
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from expectations.rules import is_too_long
from kalbur.config import Task
from kalbur.data.fingerprints import Fingerprinter
from pipelines import kept
from pipelines.names import named, quoted
from pipelines.rows import kept_names, kept_struct
from udfs.text import stored_text

TRACKED = ["change", "id", "text_hash", "row_hash", "source_updated_at"]


@dataclass(frozen=True)
class Masker:
    """Masks the text and the kept columns of a task's rows."""

    task: Task
    decisions: kept.Decisions
    fingerprinter: Fingerprinter

    def with_masked_kept(self, rows: DataFrame) -> DataFrame:
        """Mask the fields of `kept`. Their names are none of the classified table's own, but may be `change`."""
        names = sorted(kept_names(self.task).values())
        others = F.struct(*(name for name in rows.columns if name != "kept")).alias("kalbur:others")
        flat = rows.select(others, *(F.col(f"kept.{quoted(name)}").alias(name) for name in names))
        flat = kept.masked(flat, names, self.decisions, self.task.masking.rules)
        return flat.select("`kalbur:others`.*", kept_struct(list(map(named, names))))

    def stored_text(self, text: Column) -> Column:
        return stored_text(text, self.task.masking.rules, self.fingerprinter).alias("stored")


def _planned(plan: DataFrame, change: str) -> DataFrame:
    return plan.where(F.col("change") == change)


def to_score(plan: DataFrame) -> DataFrame:
    return _planned(plan, "score").select(*TRACKED, "kept", "text")


def left_behind(plan: DataFrame, classified: DataFrame, task: Task) -> DataFrame:
    """For a rescore: published rows whose current version is no longer in the source, with their stored text."""
    rows = classified.join(plan.where(F.col("change").isNotNull()).select("id"), "id", "left_anti")
    if task.mode == "snapshot":
        rows = rows.join(plan.select("id"), "id", "left_semi")
    stored = kept_struct([named(name) for name in sorted(kept_names(task).values())])
    return rows.select(F.lit("score").alias("change"), *TRACKED[1:], stored, "text")


def scored(rows: DataFrame, predict: Callable[[Column], Column], masker: Masker) -> DataFrame:
    predicted = masker.with_masked_kept(rows).select(*TRACKED, "kept", predict(F.col("text")).alias("prediction"))
    by_model = [F.col("prediction.label").alias("model_label"), F.lit("model").alias("labelled_by")]
    return predicted.select(*TRACKED, "kept", "prediction.*", *by_model)


def refreshed(plan: DataFrame, masker: Masker) -> DataFrame:
    rows = masker.with_masked_kept(_planned(plan, "refresh").select(*TRACKED, "kept", "text"))
    return rows.select(*TRACKED, "kept", masker.stored_text(F.col("text"))).select(*TRACKED, "kept", "stored.*")


def rejected(plan: DataFrame, masker: Masker) -> DataFrame:
    stored = masker.stored_text(F.when(~is_too_long(F.col("text")), F.col("text")))
    rows = _planned(plan, "reject").select(*TRACKED, stored, "reason", "row_key")
    return rows.select(*TRACKED, "stored.*", "reason", "row_key")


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
