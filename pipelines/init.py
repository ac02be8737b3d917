"""Looks at a source, and proposes its first config."""

import os
from pathlib import Path

import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from kalbur.starter import Proposal, propose
from pipelines.sources.formats import is_uri, looks_like_table
from pipelines.sources.sample import first_rows
from pipelines.sources.timestamps import MONTH_FIRST, parse_timestamp

DATES_TRIED = 200


def look_at(spark: SparkSession, source: str) -> Proposal:
    """A relative `source` starts at the working folder, as on any command line."""
    rows = first_rows(spark, source, Path.cwd())
    return propose(rows, _date_columns(spark, rows))


def as_seen_from(folder: Path, source: str) -> str:
    """The same source, for a config in `folder`."""
    is_table = looks_like_table(source) and not Path(source).exists()
    return source if is_table or is_uri(source) or source.startswith(("/", "~/")) else os.path.relpath(source, folder)


def _date_columns(spark: SparkSession, rows: pd.DataFrame) -> set[str]:
    """Those columns of text in which nearly all of the first values are dates of our time, and none is month-first."""
    values = [(name, value) for name in rows for value in rows[name].dropna()[:DATES_TRIED] if value.strip()]
    frame = spark.createDataFrame(values, "name string, value string")
    is_date = F.year(parse_timestamp(frame, "value")).between(1990, 2099)
    judged = frame.groupBy("name").agg(
        F.avg(F.coalesce(is_date.cast("int"), F.lit(0))).alias("share"),
        F.max(F.col("value").rlike(MONTH_FIRST)).alias("odd"),
    )
    return {row.name for row in judged.collect() if row.share >= 0.95 and not row.odd}
