"""From a `source` setting to a DataFrame."""

from collections.abc import Sequence
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from kalbur.errors import InputError, refuse_credentials
from pipelines.names import named
from pipelines.sources import parquet, tables, xlsx
from pipelines.sources.columns import Request, find, require
from pipelines.sources.failures import explained
from pipelines.sources.files import Listing, locate
from pipelines.sources.formats import Format, format_of, is_uri, looks_like_table
from pipelines.sources.partitions import partition_values
from pipelines.sources.snapshots import Snapshot, in_use, latest, source_failures
from pipelines.sources.text import delimited, jsonlines
from pipelines.sources.timestamps import refuse_month_first
from pipelines.sources.where import apply_where
from pipelines.storage import Location

READERS = {
    Format.PARQUET: parquet.read,
    Format.CSV: delimited.read,
    Format.JSON: jsonlines.read,
    Format.XLSX: xlsx.read,
}


def read_source(
    spark: SparkSession,
    source: str,
    base: Path,
    columns: Sequence[str],
    where: str | None = None,
    optional: Sequence[str] = (),
    *,
    dates: str | None = None,
) -> DataFrame:
    """The rows of `source` that pass `where`, with `columns` and those of `optional` that exist.

    `dates` names the column that `parse_timestamp` will get: month-first dates in it are refused.
    Run the jobs that read the frame inside `source_failures(source)`.
    """
    request = Request(tuple(columns), tuple(optional), where)
    return _read(take_snapshot(spark, source, base), source, request, dates)


def read_whole(spark: SparkSession, source: str, base: Path, known: Sequence[str], where: str | None) -> DataFrame:
    """Every column, under the source's own names and in its order. The `known` ones tell a text file's header.

    Inside `source_failures(source)`, this is the version that `read_source` last gave.
    """
    snapshot = in_use(source) or take_snapshot(spark, source, base)
    with explained(source):
        frame, _ = _open(snapshot, Request(tuple(known)))
    return _read(snapshot, source, Request(tuple(frame.columns), where=where))


def has_types(source: str) -> bool:
    """Whether the source that `read_source` last gave is a table or Parquet, and not text files or workbooks."""
    snapshot = latest[source]
    return (
        isinstance(snapshot.content, DataFrame) or format_of(snapshot.spark, snapshot.content.files) is Format.PARQUET
    )


def take_snapshot(spark: SparkSession, source: str, base: Path) -> Snapshot:
    """The table or the files that `source` names. From now on, `source_failures` watches them."""
    latest.pop(source, None)
    if source.strip().startswith("jdbc:"):
        raise InputError("`source` cannot be a JDBC address. Register the table in Spark's catalog, and give its name.")
    refuse_credentials(source, "`source`")
    with explained(source):
        latest[source] = _find(spark, source.strip(), base)
    return latest[source]


def _find(spark: SparkSession, name: str, base: Path) -> Snapshot:
    if not name:
        raise InputError("It is blank. Set `source` to a file, a folder or a table.")
    place = Location(spark, name if is_uri(name) else _absolute(name, base))
    if looks_like_table(name) and not place.exists():
        return tables.read_catalog(spark, name, place.uri)
    if tables.is_delta(place):
        return tables.read_delta(spark, place.uri)
    listing = locate(place, str(base.absolute()))
    return Snapshot(spark, listing, [file.uri for file in listing.files], listing.files)


def _read(snapshot: Snapshot, source: str, request: Request, dates: str | None = None) -> DataFrame:
    with explained(source), source_failures(source):
        frame, typed = _open(snapshot, request)
        partitions = partition_values(snapshot.content.files) if isinstance(snapshot.content, Listing) else {}
        passing = apply_where(frame, request.where, typed, partitions) if request.where else frame
        result = _keep_requested(passing, request)
        checked = passing if typed else frame  # the one date that shows the order may be in a row that is left out
        if dates and (name := find(dates, checked.columns)):
            refuse_month_first(checked, name)
        return result


def _open(snapshot: Snapshot, request: Request) -> tuple[DataFrame, bool]:
    """The whole source under its own column names, and whether its format has types."""
    if isinstance(snapshot.content, DataFrame):
        return snapshot.content, True
    kind = format_of(snapshot.spark, snapshot.content.files)
    return READERS[kind](snapshot.spark, snapshot.content, request), kind is Format.PARQUET


def _keep_requested(frame: DataFrame, request: Request) -> DataFrame:
    """The requested columns, named as they were asked for."""
    require(request.columns, frame.columns)
    found = {name: find(name, frame.columns) for name in (*request.columns, *request.optional)}
    return frame.select(*(named(actual).alias(name) for name, actual in found.items() if actual))


def _absolute(path: str, base: Path) -> str:
    return str(base.absolute() / (Path(path).expanduser() if path.startswith("~/") else path))
