"""Excel workbooks, read on the driver."""

import io
import logging
import re
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple
from xml.parsers.expat import ExpatError

import pandas as pd
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape
from pyspark.sql import DataFrame, SparkSession

from kalbur.errors import InputError
from kalbur.text import mask
from pipelines.sources.columns import Columns, Request, key, string_schema, tidy, widen
from pipelines.sources.failures import in_file
from pipelines.sources.files import Listing
from pipelines.sources.formats import ZIP, check_signature
from pipelines.sources.hadoop import read_chunks
from pipelines.sources.header import HEADER_ROWS, Header, choose_header, holds_columns
from pipelines.sources.merged_cells import Merged, filled_down, merged_down

log = logging.getLogger(__name__)

MAX_BYTES = 50 * 2**20
LIMITS = {"bytes when unpacked": 500 * 2**20, "rows": 2_000_000, "cells": 20_000_000, "characters": 250_000_000}
MAX_RATIO, ANY_RATIO_BYTES = 100, 10 * 2**20  # a sheet packs to about a tenth
TOO_LARGE = "Save the rows as CSV or Parquet, which have no limit."
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    SyntaxError,
    LookupError,
    ValueError,
    TypeError,
    OSError,
    EOFError,
    RuntimeError,
    ExpatError,
)

Rows = Iterator[list[str]]


class Sheet(NamedTuple):
    title: str
    top: list[Header]  # the first rows, any of which may be the header
    rows: Rows  # from the very first
    merged: list[Merged]


class ErrorCell(str):
    """An empty text that stands for one of Excel's errors, such as #N/A."""


class Allowance(Counter[str]):
    """What the workbooks of one source have taken. A small file can stand for any number of cells and characters."""

    def take(self, amount: int, what: str) -> None:
        self[what] += amount
        if self[what] > LIMITS[what]:
            raise InputError(f"The workbooks of one source may hold {LIMITS[what]:,} {what}. {TOO_LARGE}")


def read(spark: SparkSession, listing: Listing, request: Request) -> DataFrame:
    """The rows of every visible sheet that has the columns, in all the workbooks."""
    keys = sorted(request.keys)
    names: list[str] = []
    columns: Columns = [[] for _ in keys]
    errors = Counter[str]()
    for header, rows in fitting_sheets(spark, listing, request):
        names += header.names
        read_names = {place: tidy(name) for place, name in enumerate(header.names) if key(name) in keys}
        while batch := list(islice(rows, 1_000)):
            errors.update(name for cells in batch for place, name in read_names.items() if _is_error(cells, place))
            for column, cells in zip(columns, header.columns(batch, keys), strict=True):
                column += cells
    if errors:
        listed = ", ".join(f"{count:,} in '{name}'" for name, count in errors.items())
        log.warning("Excel's error cells, such as #N/A, are read as missing values: %s.", listed)
    table = pd.DataFrame(dict(zip(keys, columns, strict=True)), dtype=object)
    return widen(spark.createDataFrame(table, string_schema(len(keys))), keys, names)


def fitting_sheets(spark: SparkSession, listing: Listing, request: Request) -> Iterator[tuple[Header, Rows]]:
    """The header and the rows of each sheet that has the columns. With none required, of the widest sheet."""
    if sum(file.size for file in listing.files) > MAX_BYTES:
        raise InputError(f"The workbooks of one source may take {MAX_BYTES >> 20} MB. {TOO_LARGE}")
    allowance = Allowance()
    for file in listing.files:
        with _reading(file.name):
            content = b"".join(read_chunks(spark, file.uri))
            check_signature(content, ZIP)
            sheets = _fitting(_sheets(content, allowance), request, file.name)
            headers = [choose_header(sheet.top, request) for sheet in sheets]
        for header, sheet in zip(headers, sheets, strict=True):
            yield header, _under(header, sheet, file.name, allowance)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read
    with in_file(name):
        try:
            yield
        except DAMAGE:
            raise InputError(
                "The workbook is damaged, or is another kind of zip file. Save it again as .xlsx."
            ) from None


def _fitting(sheets: list[Sheet], request: Request, name: str) -> list[Sheet]:
    if not request.columns and sheets:
        return [max(sheets, key=lambda sheet: sum(row.width for row in sheet.top))]
    fitting = [sheet for sheet in sheets if any(holds_columns(row, request) for row in sheet.top)]
    if not fitting:
        choose_header([row for sheet in sheets for row in sheet.top], request)  # it raises, and names what is there
    for sheet in sheets:
        if sheet not in fitting and any(row.width for row in sheet.top):
            log.warning("In %s, sheet '%s' lacks the configured columns, and is not read.", name, mask(sheet.title))
    return fitting


def _is_error(cells: list[str], place: int) -> bool:
    return place < len(cells) and isinstance(cells[place], ErrorCell)


def _under(header: Header, sheet: Sheet, name: str, allowance: Allowance) -> Rows:
    rows = filled_down(sheet.rows, (cell for cell in sheet.merged if cell.first_line > header.line), allowance.take)
    with _reading(name):
        for line, cells in islice(enumerate(rows, 1), header.line, None):
            if header.is_data(cells) or any(isinstance(cell, ErrorCell) for cell in cells):
                yield cells
            else:
                header.refuse_reordered(cells, line)


def _sheets(content: bytes, allowance: Allowance) -> list[Sheet]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for entry in archive.infolist():
            allowance.take(entry.file_size, "bytes when unpacked")
            if entry.file_size > max(ANY_RATIO_BYTES, MAX_RATIO * entry.compress_size):
                raise InputError(f"A part unpacks to over {MAX_RATIO} times its size, as no real one does. {TOO_LARGE}")
    typed = load_workbook(io.BytesIO(content), read_only=True)
    shown = cache(lambda: load_workbook(io.BytesIO(content), read_only=True, data_only=True))
    visible = (sheet for sheet in typed.worksheets if sheet.sheet_state == "visible")
    return [_sheet(sheet, _rows(sheet, shown, allowance), allowance) for sheet in visible]


def _sheet(typed: Any, rows: Rows, allowance: Allowance) -> Sheet:
    with typed._get_source() as xml:
        merged = merged_down(xml)
    top = list(islice(rows, HEADER_ROWS))
    headers = [Header(line, cells) for line, cells in enumerate(filled_down(top, merged, allowance.take), 1)]
    return Sheet(typed.title, headers, chain(top, rows), merged)


def _rows(typed: Any, shown: Callable[[], Any], allowance: Allowance) -> Rows:
    """Rows as text. A formula gives its saved result; text that a script stored as a formula has none."""
    results, behind = _cells(lambda: shown()[typed.title]), 0  # read only as far as there are formulas
    for row in _cells(lambda: typed):
        behind += 1
        allowance.take(1, "rows")
        allowance.take(len(row), "cells")
        if any(cell.data_type == "f" for cell in row):
            saved, behind = next(islice(results, behind - 1, None)), 0
            row = [_result(cell, result) for cell, result in zip(row, saved, strict=True)]
        allowance.take(sum(len(cell.value) for cell in row if isinstance(cell.value, str)), "characters")
        yield [_text(cell) for cell in row]


def _cells(open_sheet: Callable[[], Any]) -> Iterator[Any]:
    sheet = open_sheet()
    sheet.reset_dimensions()  # some programs understate the size, and the rest would be lost
    yield from sheet.iter_rows()


def _result(cell: Any, saved: Any) -> Any:
    return saved if saved.value is not None or saved.data_type == "str" else cell


def _text(cell: Any) -> str:
    if cell.data_type == "e":
        return ErrorCell()
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).lower()
        case int(value) | float(value) if value % 1 == 0:
            padded = re.fullmatch("0+", cell.number_format or "")  # how Excel shows 7 as 007
            return str(int(value)).zfill(min(len(padded[0]), 64) if padded else 0)
        case datetime() as value:
            return str(value.date() if value.time() == time() else value)
        case value:
            return re.sub("_x00[01][0-9A-F]_", lambda escape: unescape(escape[0]), str(value))
