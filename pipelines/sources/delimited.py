"""CSV, TSV and TXT files."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from pyspark.sql import DataFrame, SparkSession

from kalbur.errors import InputError
from pipelines.sources.columns import Request
from pipelines.sources.decoding import SAVE_AGAIN, decode_lines, is_utf16
from pipelines.sources.failures import BrokenLineError, in_file
from pipelines.sources.files import File, Listing
from pipelines.sources.formats import check_signature
from pipelines.sources.header import HEADER_ROWS, Header, choose_header, pick
from pipelines.sources.lines import Cells, head, read_lines

NO_SEPARATOR = "\x1f"  # in a file of one column, a comma is part of the text
SEPARATORS = (NO_SEPARATOR, ",", ";", "\t", "|")
DECLARED = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)
MAX_CELL = 10_000_000
BAD_QUOTE = (
    'starts a row with a quote that is never closed, or is closed in mid-cell. Put the whole cell in "quotes" '
    f'and double ("") each quote inside it. A cell may hold {MAX_CELL:,} characters.'
)


@dataclass
class CsvParser:
    """Reads the rows under one file's header."""

    file: str
    header: Header
    width: int  # more than the header's, if every row ends in a separator
    names: list[str]
    splittable: bool

    def rows(self, lines: Iterator[str], keys: Sequence[str], at_start: bool) -> Iterator[Cells]:
        places, named = self.header.places(keys), len(self.header.names)
        above = self.header.line if at_start else 0
        for first, last, cells in _records(islice(lines, above, None), self.header, above):
            if last > first:
                self.splittable = False
            if not self.header.is_data(cells):
                continue
            if len(cells) > named and (len(cells) > self.width or any(cells[named:])):
                fix = f'Put "quotes" around each cell that holds {self.header.separator!r}.'
                raise BrokenLineError(first, f"has {len(cells)} cells, but the header has {named}. {fix}")
            yield pick(cells, places)


def read(spark: SparkSession, listing: Listing, request: Request) -> DataFrame:
    """All the files as one frame. Each has its own header, separator and encoding."""
    files = [file for file in listing.files if file.size]  # Spark writes an empty file for an empty partition
    if not files:
        raise InputError("It is empty, without even a header. Check that the export ran.")
    return read_lines(spark, [(file, _parser(file, request)) for file in files], request)


def parser_for(name: str, start: bytes, request: Request) -> CsvParser:
    """The parser for a file that starts with these bytes."""
    with in_file(name):
        lines = list(decode_lines([start]))
        if lines and "\0" in lines[0]:
            raise BrokenLineError(1, f"is not text, or is UTF-16 with no byte-order mark. {SAVE_AGAIN}")
        declared = DECLARED.fullmatch(lines[0]) if lines else None
        separators = [declared[1]] if declared else SEPARATORS
        header = choose_header([row for separator in separators for row in _first_rows(lines, separator)], request)
    below = [row for row in _first_rows(lines[header.line :], header.separator) if header.is_data(row.names)]
    width = max(len(header.names), min((len(row.names) for row in below), default=0))
    return CsvParser(name, header, width, list(header.names), splittable=not is_utf16(start))


def _parser(file: File, request: Request) -> CsvParser:
    check_signature(file)
    return parser_for(file.name, head(file), request)


def _first_rows(lines: Sequence[str], separator: str) -> list[Header]:
    """The first rows under one separator, read leniently: it may be the wrong one."""
    csv.field_size_limit(MAX_CELL)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [Header(reader.line_num, cells, separator) for cells in islice(reader, HEADER_ROWS)]


def _records(lines: Iterable[str], header: Header, above: int) -> Iterator[tuple[int, int, list[str]]]:
    """Each row's first line, last line and cells."""
    csv.field_size_limit(MAX_CELL)
    reader = csv.reader(lines, delimiter=header.separator, strict=True, skipinitialspace=True)
    done = above
    try:
        for cells in reader:
            first, done = done + 1, above + reader.line_num
            yield first, done, cells
    except csv.Error:
        raise BrokenLineError(done + 1, BAD_QUOTE) from None
