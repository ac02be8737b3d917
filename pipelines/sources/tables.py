"""Delta tables and catalog tables, each held at one version."""

import re
from urllib.parse import unquote

from delta import DeltaTable
from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import DataFrame, DataFrameReader, SparkSession

from kalbur.errors import InputError
from pipelines.sources.files import DELTA_LOG
from pipelines.sources.hadoop import base_name, input_files, list_again
from pipelines.sources.scans import strict_reader
from pipelines.sources.snapshots import Snapshot
from pipelines.storage import Location

NO_SUCH_TABLE = {"TABLE_OR_VIEW_NOT_FOUND", "SCHEMA_NOT_FOUND", "REQUIRES_SINGLE_PART_NAMESPACE"}
NEVER_REUSED = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")  # how Spark and Delta name their files


def is_delta(place: Location) -> bool:
    """Whether this folder is a Delta table."""
    return (place / DELTA_LOG).exists()


def read_delta(spark: SparkSession, uri: str) -> Snapshot:
    """The table as it is now, whatever is written to it later."""
    return _of_delta(_at_latest_version(DeltaTable.forPath(spark, uri)).format("delta").load(uri))


def read_catalog(spark: SparkSession, name: str, tried: str) -> Snapshot:
    """A table or view of the catalog. `tried` is the path at which no file of this name was found."""
    try:
        frame = spark.table(name)
    except (AnalysisException, ParseException) as error:
        if not isinstance(error, ParseException) and error.getErrorClass() not in NO_SUCH_TABLE:
            raise
        raise InputError(
            f"The catalog has no such table, and nothing is at {tried}. Correct `source`, or check that Spark "
            "is connected to your catalog. A table name with Turkish letters goes in `backticks`."
        ) from None
    try:
        table = DeltaTable.forName(spark, name)
    except AnalysisException:  # a view, or a table of another format
        return _of_other_table(frame)
    return _of_delta(_at_latest_version(table).table(name))


def _at_latest_version(table: DeltaTable) -> DataFrameReader:
    history = table.history(1)
    return strict_reader(history.sparkSession).option("versionAsOf", history.collect()[0]["version"])


def _of_delta(frame: DataFrame) -> Snapshot:
    """Asking for the files also has Delta read its log now, before the table can be dropped and made again."""
    return Snapshot(frame.sparkSession, frame, input_files(frame))


def _of_other_table(frame: DataFrame) -> Snapshot:
    """Hive writes new rows under the old file names."""
    spark, uris = frame.sparkSession, [re.sub("^file:///", "file:/", unquote(uri)) for uri in input_files(frame)]
    reusable = {uri for uri in uris if not NEVER_REUSED.search(base_name(uri))}
    listed = [file for file in list_again(spark, reusable) if file.uri in reusable and not file.is_folder]
    return Snapshot(spark, frame, uris, listed)
