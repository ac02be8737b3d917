"""Running a strict line parser on the executors.

Spark's own CSV and JSON readers garble, drop or merge bad rows and cannot name a line. So Spark only carries the
bytes, from any file system and through gzip, and Python parses them: once to find faults, then for the rows.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from typing import Protocol
from urllib.parse import unquote, urlsplit

import pyarrow as pa
import pyarrow.compute as pc
from py4j.protocol import Py4JJavaError
from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql import functions as F

from kalbur.errors import InputError
from pipelines.sources.columns import Request, string_schema, widen
from pipelines.sources.decoding import decode_lines
from pipelines.sources.failures import in_file
from pipelines.sources.files import READ_OPTIONS, File, literal

BATCH_ROWS = 5_000
HEAD_BYTES = 256 * 1024
REPORT = "path string, names array<string>, splittable boolean, fault string"

Cells = Sequence[str | None]


class Parser(Protocol):
    """Reads one block of one file. Each block gets a fresh copy."""

    file: str
    names: list[str]  # the columns seen so far
    splittable: bool  # false once a row has spanned lines

    def rows(self, lines: Iterator[str], keys: Sequence[str], at_start: bool) -> Iterator[Cells]: ...


def head(file: File) -> bytes:
    """The first whole lines of a file, ended as the executors' chunks are."""
    start = file.read(HEAD_BYTES)
    if len(start) < HEAD_BYTES:
        return start + b"\n"
    return start[: start.rfind(b"\n") + 1 or start.rfind(b"\r") + 1]


def read_lines(spark: SparkSession, files: Sequence[tuple[File, Parser]], request: Request) -> DataFrame:
    """The rows of these files, each read by its own parser, after one pass that finds any fault."""
    keys = sorted(request.keys)
    parsers = {_path(file.status.getPath().toUri().toString()): parser for file, parser in files}
    blocks = _blocks(spark, [file for file, _ in files])
    lines = blocks if all(parser.splittable for parser in parsers.values()) else _whole_files(blocks)
    with _naming_damage([file for file, _ in files]):
        reports = _survey(lines, parsers, keys)
    if any(report.fault or not report.splittable for report in reports):
        lines = _whole_files(blocks)
    if any(report.fault for report in reports) and len(reports) > len({report.path for report in reports}):
        reports = _survey(lines, parsers, keys)  # a block may have begun inside a cell, and knows no line numbers
    if faults := [report.fault for report in reports if report.fault]:
        raise InputError(faults[0])
    names = [name for report in reports for name in report.names]
    rows = lines.mapInArrow(partial(_parse, parsers, keys), string_schema(len(keys)))
    return widen(rows, keys, names or request.keys)


@contextmanager
def _naming_damage(files: Sequence[File]) -> Iterator[None]:
    """Spark fails on a damaged gzip file without saying which it was."""
    try:
        yield
    except Py4JJavaError as error:
        if "DecompressorStream" in str(error):
            for file in files:
                file.check_whole()
        raise


def _blocks(spark: SparkSession, files: Sequence[File]) -> DataFrame:
    """Undecoded lines, in the blocks into which Spark cuts large files."""
    text = spark.read.options(**READ_OPTIONS).text([literal(file.uri) for file in files], lineSep="\n")
    return text.select(
        F.col("_metadata.file_path").alias("uri"),
        F.col("_metadata.file_block_start").alias("block"),
        F.col("value").cast("binary").alias("line"),
    )


def _whole_files(blocks: DataFrame) -> DataFrame:
    """The same lines, with each file as one block in one task."""
    numbered = blocks.withColumn("place", F.monotonically_increasing_id())
    ordered = numbered.repartition("uri").sortWithinPartitions("uri", "block", "place")
    return ordered.select("uri", F.lit(0).cast("long").alias("block"), "line")


def _survey(lines: DataFrame, parsers: Mapping[str, Parser], keys: Sequence[str]) -> list[Row]:
    """One report for each block."""
    return sorted(lines.mapInArrow(partial(_report, parsers, keys), REPORT).collect(), key=itemgetter("path"))


def _report(
    parsers: Mapping[str, Parser], keys: Sequence[str], batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for path, parser, rows in _open_blocks(parsers, keys, batches):
        fault = None
        try:
            for _ in rows:
                pass
        except InputError as error:
            fault = str(error)
        names = pa.array([parser.names], pa.list_(pa.string()))
        columns = [pa.array([path]), names, pa.array([parser.splittable]), pa.array([fault], pa.string())]
        yield pa.record_batch(columns, names=["path", "names", "splittable", "fault"])


def _parse(
    parsers: Mapping[str, Parser], keys: Sequence[str], batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for _, _, rows in _open_blocks(parsers, keys, batches):
        while batch := list(islice(rows, BATCH_ROWS)):
            yield pa.record_batch([pa.array(cells, pa.string()) for cells in zip(*batch, strict=True)], names=keys)


def _open_blocks(
    parsers: Mapping[str, Parser], keys: Sequence[str], batches: Iterator[pa.RecordBatch]
) -> Iterator[tuple[str, Parser, Iterator[Cells]]]:
    for (path, block), chunks in groupby(_chunks(batches), itemgetter(0)):
        parser = deepcopy(parsers[path])
        yield path, parser, _rows(parser, map(itemgetter(1), chunks), keys, block == 0)


def _rows(parser: Parser, chunks: Iterator[bytes], keys: Sequence[str], at_start: bool) -> Iterator[Cells]:
    with in_file(parser.file):
        yield from parser.rows(decode_lines(chunks), keys, at_start)


def _chunks(batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[tuple[str, int], bytes]]:
    """The files' bytes again, in pieces, each with its file and block."""
    for batch in batches:
        ends = {end for name in ("uri", "block") for end in pc.run_end_encode(batch[name]).run_ends.to_pylist()}
        for start, end in zip([0, *sorted(ends)], sorted(ends), strict=False):
            block = _path(batch["uri"][start].as_py()), batch["block"][start].as_py()
            yield block, b"\n".join([*batch["line"][start:end].to_pylist(), b""])


def _path(uri: str) -> str:
    return unquote(urlsplit(uri).path)
