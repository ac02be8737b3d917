"""Brings a table to the driver: whole if it fits, or else a sample of each label that every run draws alike."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from kalbur.data.quotas import quotas
from kalbur.errors import InputError

MAX_BYTES = 256 * 2**20
MAX_STRATA = 100_000
DRAWS = 2**52


@dataclass(frozen=True)
class Drawn:
    rows: pd.DataFrame
    read: int
    without_text: int
    usable: int  # rows with a text and a label
    placeholders: Counter[str]  # how many rows of the whole table have each

    @property
    def left_out(self) -> int:
        return max(self.usable - len(self.rows), 0)


def draw(
    table: DataFrame,
    max_rows: int,
    label: Column | None = None,
    side: Column | None = None,
    placeholder: Column | None = None,
) -> Drawn:
    """The rows that have a `text` and a label, within `max_rows` and MAX_BYTES. Each `placeholder` is counted."""
    placeholder = F.lit(None).cast("string") if placeholder is None else placeholder
    label, side = (F.lit("") if column is None else column for column in (label, side))
    usable = F.col("text").isNotNull() & label.isNotNull()
    size = F.octet_length(F.concat_ws("", *table.columns))
    marked = table.withColumns({"stratum": F.when(usable, F.xxhash64(label, side)), "size": size})
    tally = marked.groupBy(F.coalesce("stratum", F.lit(0)).alias("stratum"), placeholder.alias("placeholder")).agg(
        F.count("*").alias("read"),
        F.count_if(F.col("text").isNull()).alias("without_text"),
        F.count_if(usable).alias("rows"),
        F.sum(F.when(usable, F.col("size")).otherwise(0)).alias("bytes"),
        F.min(F.xxhash64(side)).alias("side"),
    )
    groups = pd.DataFrame(tally.limit(MAX_STRATA + 1).collect(), columns=tally.columns)
    if len(groups) > MAX_STRATA:
        raise InputError(f"The table has over {MAX_STRATA:,} different labels. Check `label` and `split`.")
    sums = dict.fromkeys(("read", "without_text", "rows", "bytes"), "sum")
    counts = groups.groupby("stratum", as_index=False).agg(sums | {"side": "min"}).astype("int64")
    strata = counts[counts.rows > 0]
    chosen = marked.where(usable)
    if strata.rows.sum() > max_rows or strata.bytes.sum() > MAX_BYTES:
        chosen = _sample(chosen, table.columns, quotas(strata, max_rows, MAX_BYTES))
    return Drawn(
        rows=chosen.select(*table.columns).toPandas(),
        read=int(counts.read.sum()),
        without_text=int(counts.without_text.sum()),
        usable=int(counts.rows.sum()),
        placeholders=Counter(groups.groupby("placeholder").read.sum().to_dict()),
    )


def _sample(rows: DataFrame, columns: list[str], limits: pd.DataFrame) -> DataFrame:
    """Each stratum's rows with the lowest hashes. Identical rows are numbered, so that they draw apart."""
    content = F.xxhash64(*columns)
    copy = F.row_number().over(Window.partitionBy(content).orderBy("stratum"))
    rows = rows.withColumn("draw", F.pmod(F.xxhash64(content, copy), F.lit(DRAWS)) / DRAWS)
    ample = (limits.max_rows + 6 * limits.max_rows**0.5 + 20) / limits.rows  # so that few rows are left to sort
    limit = rows.sparkSession.createDataFrame(limits[["stratum", "max_rows", "max_bytes"]].assign(ample=ample))
    rows = rows.join(F.broadcast(limit), "stratum").where(F.col("draw") < F.col("ample"))
    in_order = Window.partitionBy("stratum").orderBy("draw")
    rows = rows.withColumns({"place": F.row_number().over(in_order), "before": F.sum("size").over(in_order)})
    return rows.where((F.col("place") <= F.col("max_rows")) & (F.col("before") - F.col("size") < F.col("max_bytes")))
