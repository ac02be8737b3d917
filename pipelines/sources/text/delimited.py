"""CSV, TSV and TXT files."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from kalbur.errors import InputError
from pipelines.names import named
from pipelines.sources.columns import Request, key
from pipelines.sources.failures import FileFault
from pipelines.sources.files import Listing
from pipelines.sources.header import HEADER_ROWS, Header, choose_header
from pipelines.sources.text.blocks import BAD_QUOTE, MAX_COLUMNS, Parsed
from pipelines.sources.text.decoding import MAX_ROW, SAVE_AGAIN
from pipelines.sources.text.passes import read_rows

NO_SEPARATOR = "\x1f"  # in a file of one column, a comma is part of the text
SEPARATORS = (NO_SEPARATOR, ",", ";", "\t", "|")
DECLARED = re.compile(r'\ufeff?"?sep=([^"\r\n])"?\W*', re.IGNORECASE)

csv.field_size_limit(4 * MAX_ROW)  # so that our own limit is met first


@dataclass(frozen=True)
class CsvParser:
    """Reads the rows under one file's header."""

    header: Header
    width: int  # more than the header's, if every row ends in a separator

    @property
    def header_lines(self) -> int:
        return self.header.line

    def parse(self, lines: list[str], keys: Sequence[str]) -> Parsed:
        reader = csv.reader(lines, delimiter=self.header.separator, strict=True, skipinitialspace=True)
        rows, done, known = [], 0, len(self.header.names)
        try:
            for cells in reader:
                if self.header.is_data(cells):
                    if len(cells) > known and (len(cells) > self.width or any(cells[known:])):
                        fix = f'Put "quotes" around each cell that holds {self.header.separator!r}.'
                        raise FileFault(f"has {len(cells)} cells, but the header has {known}. {fix}", done + 1)
                    rows.append(cells)
                else:
                    self.header.refuse_reordered(cells, done + 1)
                done = reader.line_num
        except csv.Error as error:
            if "end of data" not in str(error):
                raise FileFault(BAD_QUOTE, done + 1) from None
        return Parsed(self.header.columns(rows, keys), self.header.names, lines[done:])


def read(spark: SparkSession, listing: Listing, request: Request) -> DataFrame:
    """All the files as one frame. Each has its own header, separator and encoding; an empty one needs none."""
    if (frame := read_rows(spark, listing, request, partial(parser_for, request))) is None:
        raise InputError("It is empty, without even a header. Check that the export ran.")
    return frame.withColumns(
        {name: _without_point_zero(named(name)) for name in frame.columns if key(name) in request.keys}
    )


def parser_for(request: Request, lines: list[str]) -> CsvParser:
    """The parser for a file that starts with these lines."""
    if lines and "\0" in lines[0]:
        raise FileFault(f"is not text, or is UTF-16 with no byte-order mark. {SAVE_AGAIN}", 1)
    declared = DECLARED.fullmatch(lines[0]) if lines else None
    separators = [declared[1]] if declared else SEPARATORS
    rows = [row for separator in separators for row in _first_rows(lines, separator)]
    header = choose_header(rows[1:] if declared else rows, request)
    below = [row for row in _first_rows(lines[header.line :], header.separator) if header.is_data(row.names)]
    return CsvParser(header, max(len(header.names), min((len(row.names) for row in below), default=0)))


def _without_point_zero(cell: Column) -> Column:
    """pandas writes the id 12 as 12.0 on the nights when another row's is missing. 12.000 is twelve thousand."""
    return F.when(cell.endswith(".0"), F.regexp_replace(cell, r"\A(-?\d+)\.0\z", "$1")).otherwise(cell)


def _first_rows(lines: Sequence[str], separator: str) -> list[Header]:
    """The first rows under one separator, read leniently: it may be the wrong one."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [Header(reader.line_num, cells[: MAX_COLUMNS + 1], separator) for cells in islice(reader, HEADER_ROWS)]
