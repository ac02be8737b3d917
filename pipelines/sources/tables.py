"""Delta tables and catalog tables, each held at one version."""

from delta import DeltaTable
from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import DataFrame, SparkSession

from kalbur.errors import InputError
from pipelines.sources.files import DELTA_LOG
from pipelines.storage import Location

NO_SUCH_TABLE = {"TABLE_OR_VIEW_NOT_FOUND", "SCHEMA_NOT_FOUND", "REQUIRES_SINGLE_PART_NAMESPACE"}


def is_delta(place: Location) -> bool:
    """Whether this folder is a Delta table."""
    return (place / DELTA_LOG).exists()


def read_delta(spark: SparkSession, uri: str) -> DataFrame:
    """The table as it is now, whatever is written to it later."""
    return spark.read.format("delta").option("versionAsOf", _version(DeltaTable.forPath(spark, uri))).load(uri)


def read_catalog(spark: SparkSession, name: str, tried: str) -> DataFrame:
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
        return frame
    return spark.read.option("versionAsOf", _version(table)).table(name)


def _version(table: DeltaTable) -> int:
    return int(table.history(1).collect()[0]["version"])
