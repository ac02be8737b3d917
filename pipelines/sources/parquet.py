"""Parquet files and folders."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import LongType

from kalbur.errors import InputError
from pipelines.names import named
from pipelines.sources.columns import Request, key
from pipelines.sources.failures import WHILE_READING, in_file
from pipelines.sources.files import DELTA_LOG, Listing
from pipelines.sources.formats import PARQUET, check_signature, first_bytes
from pipelines.sources.hadoop import File
from pipelines.sources.partitions import as_written
from pipelines.sources.scans import FAIR_SHARES, literal, spread, strict_reader
from pipelines.storage import Location

OPTIONS = {
    "mergeSchema": "true",
    "parquet.page.verify-checksum.enabled": "true",
    "datetimeRebaseMode": "CORRECTED",  # or Spark refuses the year 1 that other programs write for "no date"
    "int96RebaseMode": "CORRECTED",
}
PARTITION_FOLDERS = re.compile(r"(/[^/=]+=[^/]*)*/[^/]+$")


def read(spark: SparkSession, listing: Listing, request: Request) -> DataFrame:
    """All the files as one frame, with the columns of any of them."""
    _check_files(spark, listing.files)
    spark.conf.set("spark.sql.legacy.parquet.nanosAsLong", "true")  # or Spark refuses what pandas writes by default
    reader = strict_reader(spark).options(recursiveFileLookup=not _partitioned(listing.files), **OPTIONS)
    try:
        frame = reader.parquet(*map(literal, listing.roots))
    except Py4JJavaError as error:
        if not re.search("CANNOT_MERGE|Failed (to merge|merging)", str(error)):
            raise
        raise InputError(
            "Its files give one column different types. Rewrite the odd ones, or choose files with a glob."
        ) from None
    if (schema := as_written(frame.schema, listing.files)) != frame.schema:
        frame = reader.schema(schema).parquet(*map(literal, listing.roots))
    longs = {field.name for field in frame.schema if field.dataType == LongType() and key(field.name) in request.keys}
    nanos = {name: (named(name).cast("decimal(19, 0)") / 1000) for name in _in_nanoseconds(spark, listing, longs)}
    frame = frame.withColumns({name: F.timestamp_micros(micros.cast("long")) for name, micros in nanos.items()})
    if len(listing.files) * FAIR_SHARES >= spark.sparkContext.defaultParallelism:
        return frame
    return spread(frame, [group.getRowCount() for file in listing.files for group in _footer(spark, file).getBlocks()])


def damaged_file(spark: SparkSession, uris: Sequence[str]) -> str | None:
    """One of these files that cannot be read. Spark names none when the damage lies past a file's first rows."""
    if not uris:
        return None
    try:
        frame = strict_reader(spark).options(**OPTIONS, recursiveFileLookup=True).parquet(*map(literal, uris))
        frame.write.format("noop").mode("append").save()
    except (Py4JJavaError, PySparkException) as error:
        if WHILE_READING.search(str(error)):
            half = len(uris) // 2
            return (damaged_file(spark, uris[:half]) or damaged_file(spark, uris[half:])) if half else uris[0]
    return None


def _check_files(spark: SparkSession, files: Sequence[File]) -> None:
    """Look at the smallest file, which is the likeliest to be wrong. Spark reads every footer."""
    file = min(files, key=lambda file: file.size)
    with in_file(file.name):
        check_signature(first_bytes(spark, file), PARQUET)
    table = PARTITION_FOLDERS.sub("", file.uri)
    if (Location(spark, table) / DELTA_LOG).exists():
        raise InputError(f"These files are part of a Delta table, and may hold old rows. Set `source` to {table}.")


def _partitioned(files: Sequence[File]) -> bool:
    """Whether folders such as year=2026 give columns. Spark would drop files that lie outside such folders."""
    layouts = {tuple(part.partition("=")[0] for part in file.folders if "=" in part): file.name for file in files}
    if len(layouts) > 1:
        first, second, *_ = layouts.values()
        raise InputError(f"{first} and {second} are partitioned differently. Move one, or choose files with a glob.")
    return () not in layouts


def _in_nanoseconds(spark: SparkSession, listing: Listing, longs: set[str]) -> Iterator[str]:
    """Those of the columns read as integers that are timestamps."""
    unseen = set(longs)
    for file in listing.files:
        unseen -= {part.partition("=")[0] for part in file.folders}
        if not unseen:
            return
        schema = _footer(spark, file).getFileMetaData().getSchema()
        for name in [name for name in unseen if schema.containsField(name)]:
            unseen.remove(name)
            if "TIMESTAMP(NANOS" in schema.getType(schema.getFieldIndex(name)).toString():
                yield name


def _footer(spark: SparkSession, file: File) -> Any:
    place, hadoop = Location(spark, file.uri), spark._jvm.org.apache.parquet.hadoop  # type: ignore[union-attr]
    reader = hadoop.ParquetFileReader.open(hadoop.util.HadoopInputFile.fromPath(place.path, place.fs.getConf()))
    try:
        return reader.getFooter()
    finally:
        reader.close()
