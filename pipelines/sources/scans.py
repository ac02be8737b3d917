"""Having Spark scan files: exactly those named, none skipped, with every core busy."""

import re
from collections.abc import Sequence

from pyspark.sql import DataFrame, DataFrameReader, SparkSession

GLOB_CHARACTERS = re.compile(r"[\\*?\[\]{}]")
LISTING_TASKS = "spark.sql.sources.parallelPartitionDiscovery.parallelism"
FEWEST_ROWS = 100_000
FAIR_SHARES = 3  # moving a row costs about as much as checking it, so a small imbalance is left alone


def literal(uri: str) -> str:
    """A pattern that matches only this path: Spark takes every path for a glob."""
    return GLOB_CHARACTERS.sub(r"\\\g<0>", uri)


def strict_reader(spark: SparkSession) -> DataFrameReader:
    """A reader that skips no file, whatever the cluster's defaults are."""
    if spark.conf.get(LISTING_TASKS, None) is None:  # or Spark starts a task for each file that a glob matches
        spark.conf.set(LISTING_TASKS, max(16, 2 * spark.sparkContext.defaultParallelism))
    return spark.read.options(ignoreCorruptFiles=False, ignoreMissingFiles=False)


def spread(frame: DataFrame, parts: Sequence[int]) -> DataFrame:
    """Deal the rows out to all cores, if one of the parts that a single task must read has far more than its share."""
    cores, largest = frame.sparkSession.sparkContext.defaultParallelism, max(parts, default=0)
    return frame.repartition(cores) if largest > max(FEWEST_ROWS, FAIR_SHARES * sum(parts) / cores) else frame
