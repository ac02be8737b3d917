"""The Spark session: Delta switched on, and defaults that give way to the user's own settings."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession

from kalbur.errors import InputError
from pipelines.scratch import scratch_folder

DELTA_EXTENSION = "io.delta.sql.DeltaSparkSessionExtension"
NEEDED_CLASSES = {"Delta": DELTA_EXTENSION, "Spark NLP": "com.johnsnowlabs.nlp.DocumentAssembler"}

# Results and output depend on these, so they are not the user's to change.
FIXED = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.ansi.enabled": "false",
    "spark.sql.caseSensitive": "false",
    "spark.sql.legacy.timeParserPolicy": "CORRECTED",
    "spark.sql.execution.arrow.pyspark.enabled": "true",
    "spark.ui.showConsoleProgress": "false",
}
DEFAULTS = {
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "true",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.parquet.int96RebaseModeInWrite": "CORRECTED",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.databricks.delta.snapshotPartitions": "2",
    "spark.sql.inMemoryColumnarStorage.compressed": "false",  # distinct texts and hashes do not shrink
    "spark.buffer.size": "1048576",  # Parquet copies a page anew for each buffer of it, and long texts make huge pages
    "spark.sql.codegen.cache.maxEntries": "2000",
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "64",  # VACUUM's tasks for each table: 10,000
    "spark.executor.defaultJavaOptions": "-Duser.language=en -Duser.country=US",
    "spark.executorEnv.PYTHONSAFEPATH": "1",  # or a worker would import the user's files from the current folder first
}
LOCAL_DEFAULTS = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.sql.shuffle.partitions": str(2 * (os.cpu_count() or 1)),
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": str(os.cpu_count() or 1),
}


def start_spark() -> SparkSession:
    """Start Spark, or join the session that is already running."""
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)  # or workers take python3 from PATH; spark-submit sets it
    SparkContext._ensure_initialized()  # SparkConf sees spark-submit's settings only once the JVM is attached
    locale = _java().util.Locale
    locale.setDefault(locale.US)  # a Turkish JVM lower-cases ID to ıd
    conf = SparkConf()
    if conf.get("spark.master") == "local[*]":
        conf.setMaster("local[*,2]")  # as on a cluster, a task whose Python worker dies is tried again
    local = is_local(conf.get("spark.master", "local"))
    for key, value in (DEFAULTS | (LOCAL_DEFAULTS if local else {})).items():
        conf.setIfMissing(key, value)
    if local and not conf.contains("spark.local.dir"):
        conf.set("spark.local.dir", str(scratch_folder()))
    extensions = {DELTA_EXTENSION, *filter(None, conf.get("spark.sql.extensions", "").split(","))}
    conf.setAll([*FIXED.items(), ("spark.sql.extensions", ",".join(sorted(extensions)))])
    _check_jars()
    return SparkSession.builder.appName("kalbur").config(conf=conf).getOrCreate()


@contextmanager
def setting(spark: SparkSession, key: str, value: object) -> Iterator[None]:
    """One of the session's settings, changed for a while."""
    before = spark.conf.get(key)
    spark.conf.set(key, str(value))
    try:
        yield
    finally:
        spark.conf.set(key, str(before))


def is_local(master: str) -> bool:
    return master.partition("[")[0] == "local"


def _java() -> Any:
    assert SparkContext._jvm is not None
    return SparkContext._jvm.java


def _check_jars() -> None:
    loader = _java().lang.Thread.currentThread().getContextClassLoader()
    for library, name in NEEDED_CLASSES.items():
        if loader.getResource(name.replace(".", "/") + ".class") is None:
            raise InputError(
                f"This Spark has no {library} jar. Run `kalbur setup` and unset SPARK_HOME, "
                "or give your own Spark the jars listed in docs/cluster.md."
            )
