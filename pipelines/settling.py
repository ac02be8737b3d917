"""Settles repeated ids, and finds the rows that break a rule."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from expectations.rules import row_reason


def settle(rows: DataFrame, has_id: bool) -> DataFrame:
    """Judge each row among those that share its id, over the whole source.

    Adds `key` (the id as text), `first` (true once for each id), `copy` (identical to another row), `duplicate`
    (counted, not kept), `reason` (why it is rejected) and `row_key` (a rejected row's identity from night to night).
    """
    if not has_id:
        number = F.row_number().over(Window.partitionBy("row_hash").orderBy("row_hash"))
        rows = rows.withColumn("id", F.concat_ws("-", "row_hash", number))
    missing_id = F.col("id").isNull()
    rows = rows.withColumn(
        "key", F.when(missing_id, F.concat(F.lit("\0"), "row_hash")).otherwise(F.col("id").cast("string"))
    )
    # A date that cannot be read might be the newest, so its row comes first, and is rejected.
    newest_first = [F.desc("unreadable_date"), F.desc_nulls_last("source_updated_at")]
    in_order = Window.partitionBy("key").orderBy(*newest_first, "text_hash", "row_hash")
    whole = in_order.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)  # so that one pass serves all
    last_newest = F.max(F.struct("unreadable_date", "source_updated_at", "text_hash", "row_hash")).over(whole)
    rows = rows.withColumns(
        {
            "position": F.row_number().over(in_order),
            "copy": F.lag("row_hash").over(in_order).eqNullSafe(F.col("row_hash")),
            "first_newest": F.first("row_hash").over(whole),
            "last_newest": last_newest,
        }
    )
    same = [F.col(name).eqNullSafe(F.col(f"last_newest.{name}")) for name in ("unreadable_date", "source_updated_at")]
    rows = rows.withColumns(
        {"newest": same[0] & same[1], "conflict": F.col("first_newest") != F.col("last_newest.row_hash")}
    )
    duplicate = ~F.col("newest") | (F.col("copy") & ~F.col("conflict") & ~missing_id)
    reason = row_reason(
        text=F.col("text"), missing_id=missing_id, conflict=F.col("conflict"), unreadable_date=F.col("unreadable_date")
    )
    rows = rows.withColumns({"duplicate": duplicate, "reason": F.when(~duplicate, reason)})
    row_key = F.md5(F.concat_ws("\0", "key", "text_hash", "position", "reason"))
    copy = F.col("copy") & F.col("newest") if has_id else ~F.col("id").endswith("-1")
    first = (F.col("position") == 1) & ~missing_id
    rows = rows.withColumns({"row_key": F.when(F.col("reason").isNotNull(), row_key), "copy": copy, "first": first})
    return rows.drop("newest", "position", "conflict", "first_newest", "last_newest")
