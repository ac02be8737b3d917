"""Compares settled rows with what is published, and decides what tonight does to each."""

from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from pipelines.rows import as_utf8

OUTCOMES = ("classified", "unchanged", "duplicate", "quarantined", "forgotten")


def plan_rows(
    settled: DataFrame,
    classified: DataFrame,
    quarantine: DataFrame,
    *,
    rescore: bool,
    dated: bool,
    refresh_all: bool = False,
) -> DataFrame:
    """Add `outcome` (how the row is counted), `change` (what is written), `fresh` (new or edited) and `published`.

    `dated` says that the stored dates come from the same column as tonight's. `refresh_all` has even the rows that
    are as they were written again, without scoring.
    """
    key = F.col("id").cast("string").alias("key")
    stored_date = F.col("source_updated_at")
    old_text = F.coalesce("text_hash", F.lit("")).alias("old_text")  # a row that someone else inserted has none
    old = classified.select(key, old_text, F.col("row_hash").alias("old_row"), stored_date.alias("old_date"))
    by_id = quarantine.where(F.col("id").isNotNull()).groupBy(key)
    rejected_ids = by_id.agg(F.max(stored_date).alias("rejected_date"), F.count("*").alias("id_rejected"))
    rejected_rows = quarantine.select(F.col("row_key").alias("rejected_before"))
    same_row = F.coalesce("row_key", "key") == F.col("rejected_before")  # null row keys would all meet in one task
    rows = settled.join(old, "key", "left").join(rejected_ids, "key", "left").join(rejected_rows, same_row, "left")

    # The date of the last version that was published. One in the future is a typo, and must not block its correction.
    latest = F.greatest("old_date", "rejected_date")
    latest = F.when(F.lit(dated) & (latest < F.current_timestamp() + F.expr("interval 2 days")), latest)
    outdated = latest.isNotNull() & ~F.col("unreadable_date") & F.coalesce(stored_date < latest, F.lit(True))
    forgotten = F.col("forgotten")
    skipped = F.col("duplicate") | outdated | forgotten
    failing = F.col("reason").isNotNull()
    published = F.col("old_text").isNotNull()
    same_text = F.col("text_hash").eqNullSafe(F.col("old_text"))
    if "format_1_hash" in settled.columns:
        same_text |= F.col("format_1_hash").eqNullSafe(F.col("old_text"))
    still_failing = F.col("rejected_before").isNotNull()
    outcome = (
        F.when(forgotten, "forgotten")
        .when(skipped, "duplicate")
        .when(failing, F.when(still_failing, "unchanged").otherwise("quarantined"))
        .when(same_text & F.lit(not rescore), "unchanged")
        .otherwise("classified")
    )
    # Since `updated_at` was set to another column, the stored date is that of the old one, or has been cleared.
    undated = stored_date.isNotNull() & (F.col("old_date").isNull() | F.lit(not dated))
    change = (
        F.when(skipped, None)
        .when(failing, F.when(~still_failing, "reject"))
        .when(outcome == "classified", "score")
        .when((F.col("row_hash") != F.col("old_row")) | undated | F.lit(refresh_all), "refresh")
    )
    fresh = ~skipped & F.when(failing, ~still_failing).otherwise(~same_text)
    fresh_copy = F.col("duplicate") & F.col("copy") & ~outdated & ~same_text & F.col("id_rejected").isNull()
    return rows.select(
        *("id", "row_key", "reason", "copy", "first"),
        *(F.when(change.isNotNull(), F.col(name)).alias(name) for name in ("kept", "text_hash", "row_hash")),
        F.when(change.isNotNull(), as_utf8(F.col("text"))).alias("text"),
        F.when(change == "score", F.octet_length("text")).alias("text_bytes"),
        F.when(failing, latest).otherwise(stored_date).alias("source_updated_at"),
        outcome.alias("outcome"),
        change.alias("change"),
        (fresh | (fresh_copy & ~forgotten)).alias("fresh"),
        (outdated & ~F.col("duplicate") & ~forgotten).alias("outdated"),
        published.alias("published"),
        (published & ~same_text & change.eqNullSafe("score")).alias("edited"),
        F.col("id_rejected").isNotNull().alias("id_rejected"),
    )


@dataclass(frozen=True)
class Counts:
    read: int
    ids: int
    outdated: int  # older than the published version
    classified: int
    unchanged: int
    duplicate: int
    quarantined: int
    forgotten: int  # not among those read
    fresh: int
    copies: int
    published: int  # ids that are in the source and in the table
    edited: int  # those of them that come with another text
    to_add: int  # ids that are scored and not yet published
    to_refresh: int
    to_reject: int
    to_replace: int  # published rows that tonight scores again, refreshes or rejects
    mean_bytes: float | None  # of the texts to score


def count_rows(plan: DataFrame) -> Counts:
    conditions: dict[str, Column] = {
        "read": F.col("outcome") != "forgotten",
        **{name: F.col("outcome") == name for name in OUTCOMES},
        "ids": F.col("first"),
        "outdated": F.col("outdated"),
        "fresh": F.col("fresh"),
        "copies": F.col("fresh") & F.col("copy"),
        "published": F.col("first") & F.col("published") & ~F.col("outdated") & (F.col("outcome") != "forgotten"),
        "edited": F.col("edited"),
        "to_add": (F.col("change") == "score") & ~F.col("published"),
        "to_refresh": F.col("change") == "refresh",
        "to_reject": F.col("change") == "reject",
        "to_replace": F.col("change").isNotNull() & F.col("published"),
    }
    counted = [F.count_if(condition).alias(name) for name, condition in conditions.items()]
    return Counts(**plan.agg(*counted, F.avg("text_bytes").alias("mean_bytes")).collect()[0].asDict())
