"""From a `source` setting to a DataFrame."""

from collections.abc import Sequence
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from kalbur.errors import InputError
from pipelines.names import named
from pipelines.sources import delimited, jsonlines, parquet, tables, xlsx
from pipelines.sources.columns import Request, find, keep_requested
from pipelines.sources.failures import explained
from pipelines.sources.files import locate
from pipelines.sources.filters import apply_where
from pipelines.sources.formats import Format, format_of, looks_like_table
from pipelines.sources.timestamps import refuse_month_first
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
    """
    request = Request(tuple(columns), tuple(optional), where)
    with explained(source):
        frame, typed = _open(spark, source.strip(), base, request)
        passing = apply_where(frame, where, typed) if where else frame
        result = keep_requested(passing, request)
        checked = passing if typed else frame  # `where` would misread month-first text, and so hide it
        if dates and (name := find(dates, checked.columns)):
            refuse_month_first(checked.select(named(name)))
        return result


def _open(spark: SparkSession, source: str, base: Path, request: Request) -> tuple[DataFrame, bool]:
    """The whole source under its own column names, and whether its format has types."""
    if not source:
        raise InputError("It is blank. Set `source` to a file, a folder or a table.")
    uri = source if "://" in source or source.startswith(("file:/", "dbfs:/")) else _absolute(source, base)
    if not Location(spark, uri).exists() and looks_like_table(source):
        return tables.read_catalog(spark, source, uri), True
    if tables.is_delta(Location(spark, uri)):
        return tables.read_delta(spark, uri), True
    listing = locate(spark, uri, str(base.absolute()))
    kind = format_of(listing.files)
    return READERS[kind](spark, listing, request), kind is Format.PARQUET


def _absolute(path: str, base: Path) -> str:
    return str(base.absolute() / (Path(path).expanduser() if path.startswith("~/") else path))
