"""Excel workbooks, read on the driver."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import chain, islice, tee
from typing import Any

import pandas as pd
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape
from pyspark.sql import DataFrame, SparkSession

from kalbur.errors import InputError
from pipelines.sources.columns import Request, string_schema, widen
from pipelines.sources.failures import in_file
from pipelines.sources.files import Listing
from pipelines.sources.formats import ZIP, check_signature
from pipelines.sources.header import HEADER_ROWS, Header, choose_header, holds_columns, pick
from pipelines.sources.lines import Cells

MAX_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 500 * 2**20
TOO_LARGE = "Save the rows as CSV or Parquet, which have no limit."
DAMAGE = (zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, TypeError, OSError, EOFError)

Sheet = Iterator[list[str]]


def read(spark: SparkSession, listing: Listing, request: Request) -> DataFrame:
    """The rows of every visible sheet that has the columns, in all the workbooks."""
    if sum(file.size for file in listing.files) > MAX_BYTES:
        raise InputError(f"The workbooks of one source may take {MAX_BYTES >> 20} MB. {TOO_LARGE}")
    keys = sorted(request.keys)
    names: list[str] = []
    rows: list[Cells] = []
    for file in listing.files:
        check_signature(file, ZIP)
        with in_file(file.name):
            for header, cells in read_workbook(file.read(MAX_BYTES), request, keys):
                names += header.names
                rows += cells
    table = pd.DataFrame(rows, columns=keys, dtype=object)
    return widen(spark.createDataFrame(table, string_schema(len(keys))), keys, names)


def read_workbook(content: bytes, request: Request, keys: Sequence[str]) -> list[tuple[Header, list[Cells]]]:
    """The header and the rows of each sheet that has the columns."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            sheets = [(_first_rows(top), rows) for top, rows in map(tee, _sheets(content))]
            fitting = [sheet for sheet in sheets if any(holds_columns(row, request) for row in sheet[0])]
            if not fitting:
                choose_header(list(chain.from_iterable(top for top, _ in sheets)), request)
            return [_under(choose_header(top, request), rows, keys) for top, rows in fitting]
    except DAMAGE:
        raise InputError("The workbook is damaged, or is another kind of zip file. Save it again as .xlsx.") from None


def _first_rows(sheet: Sheet) -> list[Header]:
    return [Header(line, cells) for line, cells in enumerate(islice(sheet, HEADER_ROWS), 1)]


def _under(header: Header, sheet: Sheet, keys: Sequence[str]) -> tuple[Header, list[Cells]]:
    places = header.places(keys)
    return header, [pick(cells, places) for cells in islice(sheet, header.line, None) if header.is_data(cells)]


def _sheets(content: bytes) -> list[Sheet]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. {TOO_LARGE}")
    typed, shown = (load_workbook(io.BytesIO(content), read_only=True, data_only=only) for only in (False, True))
    return [_rows(sheet, shown[sheet.title]) for sheet in typed.worksheets if sheet.sheet_state == "visible"]


def _rows(typed: Any, shown: Any) -> Sheet:
    """Rows as text. A formula gives its saved result; text that a script stored as a formula has none."""
    typed.reset_dimensions()  # some programs understate the size, and the rest would be lost
    shown.reset_dimensions()
    results, behind = shown.iter_rows(), 0  # read only as far as there are formulas
    for row in typed.iter_rows():
        behind += 1
        if any(cell.data_type == "f" for cell in row):
            saved, behind = next(islice(results, behind - 1, None)), 0
            row = [_result(cell, result) for cell, result in zip(row, saved, strict=True)]
        yield [_text(cell) for cell in row]


def _result(cell: Any, saved: Any) -> Any:
    return saved if saved.value is not None or saved.data_type == "str" else cell


def _text(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).lower()
        case int(value) | float(value) if value == int(value):
            padded = re.fullmatch("0+", cell.number_format or "")  # how Excel shows 7 as 007
            return str(int(value)).zfill(len(padded[0]) if padded else 0)
        case datetime() as value:
            return str(value.date() if value.time() == time() else value)
        case value:
            return re.sub("_x00[01][0-9A-F]_", lambda escape: unescape(escape[0]), str(value))
