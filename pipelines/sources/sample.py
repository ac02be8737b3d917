"""The first rows of a source whose columns are not known yet."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

import pandas as pd
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import AtomicType, BinaryType

from pipelines.names import named
from pipelines.sources import parquet, xlsx
from pipelines.sources.columns import Columns, Request, distinct_names, key
from pipelines.sources.failures import explained, in_file
from pipelines.sources.files import Listing
from pipelines.sources.formats import Format, format_of, is_zipped
from pipelines.sources.hadoop import File, read_chunks
from pipelines.sources.reader import take_snapshot
from pipelines.sources.snapshots import source_failures
from pipelines.sources.text import delimited, jsonlines
from pipelines.sources.text.blocks import Block, ParserFor

MAX_ROWS, MAX_CELLS, MAX_CHARACTERS = 50_000, 500_000, 300
MAX_FILES, MAX_PIECES = 200, 64
ANYTHING = Request(())


def first_rows(spark: SparkSession, source: str, base: Path) -> pd.DataFrame:
    """A bounded number of rows, as text or None, with long values cut. Only columns that a config can name."""
    found = take_snapshot(spark, source, base).content
    with explained(source), source_failures(source):
        if isinstance(found, DataFrame):
            return _from_frame(found)
        kind = format_of(spark, found.files)
        if kind is Format.PARQUET:
            return _from_frame(parquet.read(spark, found, ANYTHING))
        if kind is Format.XLSX:
            return _gathered(_sheet_parts(spark, found))
        parser_for = jsonlines.parser_for if kind is Format.JSON else partial(delimited.parser_for, ANYTHING)
        return _gathered(chain.from_iterable(_text_parts(spark, file, parser_for) for file in found.files[:MAX_FILES]))


def _from_frame(frame: DataFrame) -> pd.DataFrame:
    plain = [f.name for f in frame.schema if isinstance(f.dataType, AtomicType) and f.dataType != BinaryType()]
    names = [name for name in distinct_names(frame.columns) if name in plain]
    cut = [F.substring(named(name).cast("string"), 1, MAX_CHARACTERS).alias(f"c{n}") for n, name in enumerate(names)]
    return pd.DataFrame(frame.select(*cut).take(_rows_for(names)), columns=names, dtype=object)


def _sheet_parts(spark: SparkSession, listing: Listing) -> Iterator[pd.DataFrame]:
    for header, rows in xlsx.fitting_sheets(spark, listing, ANYTHING):
        names = distinct_names(header.names)
        yield _table(names, header.columns(list(islice(rows, _rows_for(names))), names))


def _text_parts(spark: SparkSession, file: File, parser_for: ParserFor) -> Iterator[pd.DataFrame]:
    """A file's start is parsed twice: for the names, and then for their values."""

    def parts(block: Block, names: Sequence[str], count: int) -> Iterator[pd.DataFrame]:
        for columns in islice(block.read(read_chunks(spark, file.uri), parser_for, names), count):
            if columns:
                yield _table(names, columns)
        if block.fault:
            with in_file(file.name):
                raise block.fault

    start = Block(zipped=is_zipped(file))
    list(parts(start, [], 1))
    yield from parts(Block(zipped=is_zipped(file)), distinct_names(list(start.names)), MAX_PIECES)


def _table(names: Sequence[str], columns: Columns) -> pd.DataFrame:
    cut = ([cell and cell[:MAX_CHARACTERS] for cell in column] for column in columns)
    return pd.DataFrame(dict(zip(names, cut, strict=True)), dtype=object)


def _gathered(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The parts, under the first one's names, until there are enough rows."""
    taken: list[pd.DataFrame] = []
    for part in parts:
        names = list(taken[0].columns if taken else part.columns)
        taken.append(part.rename(columns=key).reindex(columns=list(map(key, names))).set_axis(names, axis=1))
        if sum(map(len, taken)) >= _rows_for(names):
            break
    return pd.concat(taken, ignore_index=True).astype(object).iloc[:MAX_ROWS] if taken else pd.DataFrame()


def _rows_for(names: Sequence[str]) -> int:
    return min(MAX_ROWS, MAX_CELLS // max(len(names), 1))
