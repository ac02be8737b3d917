"""Telling a source's format from its name, and checking that the content agrees."""

import re
from collections.abc import Sequence
from enum import StrEnum
from pathlib import PurePosixPath

from pyspark.sql import SparkSession

from kalbur.errors import InputError
from pipelines.sources.failures import FileFault
from pipelines.sources.hadoop import File, read_chunks


class Format(StrEnum):
    PARQUET = "Parquet"
    CSV = "CSV"
    JSON = "JSON Lines"
    XLSX = "xlsx"


TEXT_SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".tab", ".psv"), Format.CSV),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), Format.JSON),
}
SUFFIXES = {
    **TEXT_SUFFIXES,
    **dict.fromkeys((".parquet", ".pq"), Format.PARQUET),
    **dict.fromkeys((".xlsx", ".xlsm"), Format.XLSX),
}
PARQUET, ZIP, GZIP = b"PAR1", b"PK\x03\x04", b"\x1f\x8b"
SIGNATURES = {
    PARQUET: "Parquet. End its name in .parquet",
    ZIP: "an xlsx workbook or a zip archive. End a workbook's name in .xlsx, or unpack the archive",
    GZIP: "compressed with gzip. Add .gz to the name of a CSV or JSON Lines file, or unpack it",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as .xlsx, with no password",
    b"%PDF": "a PDF. Export the rows as CSV",
}
TABLE_NAME = re.compile(r"(\w+|`[^`]+`)(\.(\w+|`[^`]+`)){0,2}")


def is_uri(source: str) -> bool:
    return "://" in source or source.startswith(("file:/", "dbfs:/"))


def looks_like_table(source: str) -> bool:
    """Whether `source` could be a catalog table, as sales.reviews could and reviews.csv could not."""
    return bool(TABLE_NAME.fullmatch(source)) and _suffix(source) not in SUFFIXES


def format_of(spark: SparkSession, files: Sequence[File]) -> Format:
    """The one format of all these files."""
    by_ending = {(_suffix(file.name), is_zipped(file)): file for file in files}
    examples = {_format(spark, file): file.name for file in by_ending.values()}
    if len(examples) > 1:
        mixed = " and ".join(f"{kind} ({name})" for kind, name in examples.items())
        raise InputError(f"It mixes {mixed}. Choose one kind with a glob, such as folder/*.csv.")
    return next(iter(examples))


def is_zipped(file: File) -> bool:
    return file.uri.endswith(".gz")


def first_bytes(spark: SparkSession, file: File) -> bytes:
    return next(read_chunks(spark, file.uri, 4), b"")


def check_signature(start: bytes, expected: bytes | None) -> None:
    """Refuse a file whose first bytes are not what its name promises. Text has no signature."""
    actual = next((signature for signature in SIGNATURES if start.startswith(signature)), None)
    if actual != expected:
        content = SIGNATURES[actual] if actual else "empty, damaged or plain text. Export it again, or rename it"
        raise FileFault(f"The content is not what its name says: it is {content}.")


def _format(spark: SparkSession, file: File) -> Format:
    known = TEXT_SUFFIXES if is_zipped(file) else SUFFIXES
    if kind := known.get(_suffix(file.name)):
        return kind
    if first_bytes(spark, file) == PARQUET:  # Hive gives its files no suffix
        return Format.PARQUET
    raise InputError(
        f"The format of {file.name} is unknown. Use Delta, .parquet, .xlsx, or .csv, .tsv, .txt or .jsonl "
        "(these four also with .gz). In a folder, choose the data files with a glob, such as folder/*.csv."
    )


def _suffix(name: str) -> str:
    return PurePosixPath(name.removesuffix(".gz")).suffix.lower()
