"""The file that a reviewer fills in. Whatever a text, an id or a label holds, Excel takes it as text."""

import csv
import io
import re
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import pandas as pd

from kalbur.errors import InputError, cannot_write

WIDTHS = {
    "id": 22,
    "row": 6,
    "text": 90,
    "suggested": 24,
    "percent_sure": 13,
    "runner_up": 24,
    "label": 28,
    "check": 16,
}
MAX_CELL = 32_000  # Excel's limit is 32,767 UTF-16 units
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
PLAIN_NUMBER = re.compile(r"0|[1-9][0-9]{0,10}")  # from 12 digits on, Excel shows and saves 1,23457E+11


def check_of(row_id: str, text_hash: str) -> str:
    """Ties a line of the sheet to one id and one text. The letter keeps Excel from seeing a number."""
    return "k" + sha256(f"{text_hash}{row_id}".encode()).hexdigest()[:12]


def readings(cell: str) -> list[str]:
    """What an id cell can stand for: itself, or itself without stray spaces or our apostrophe."""
    return list(dict.fromkeys([cell, cell.removeprefix("'"), cell.strip().removeprefix("'")]))


def label_in(cell: str) -> str:
    """A label that was copied from a CSV file's `suggested` column has our apostrophe if it looks like a formula."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def refuse_target(file: Path) -> None:
    if file.suffix.lower() not in WRITERS:
        raise InputError(f"The name {file.name} must end in .xlsx or .csv.")
    if file.exists():
        raise InputError(f"{file} exists and may hold someone's work. Delete it, or name another file.")
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent}. Make it, or name another file.")


def write_sheet(file: Path, rows: pd.DataFrame, labels: Sequence[str]) -> None:
    """From classified rows: `id` as text, `text`, `label`, `confidence`, `runner_up` and `text_hash`."""
    lines = [_line(number, row) for number, row in enumerate(rows.itertuples(), start=2)]
    content = WRITERS[file.suffix.lower()](lines, labels)
    try:
        with file.open("xb") as out:
            out.write(content)
    except OSError as error:
        raise cannot_write(file, error, "the file's name") from error


def _line(number: int, row: Any) -> list:
    guess = [row.label, int(100 * row.confidence), row.runner_up or ""]
    return [row.id, number, _cut(row.text), *guess, "", check_of(row.id, row.text_hash)]


def _cut(text: str) -> str:
    units = text.encode("utf-16-le")
    return text if len(units) <= 2 * MAX_CELL else units[: 2 * MAX_CELL].decode("utf-16-le", "ignore") + "…"


def _csv(lines: list[list], _: Sequence[str]) -> bytes:
    """Turkish Excel splits at semicolons, and needs the byte-order mark to see UTF-8."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=";", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(WIDTHS)
    for row_id, *cells in lines:
        guarded = row_id if PLAIN_NUMBER.fullmatch(row_id) else f"'{row_id}"
        writer.writerow([guarded, *(_inert(cell) if isinstance(cell, str) else cell for cell in cells)])
    return out.getvalue().encode("utf-8-sig")


def _inert(cell: str) -> str:
    """An Excel that splits at commas ignores our quotes, so no comma or line break may start a formula either."""
    line = re.sub(r',(?=["=+\-@])', ", ", " ".join(cell.split()))
    return f"'{line}" if FORMULA.match(line) else line


def _xlsx(lines: list[list], labels: Sequence[str]) -> bytes:
    """The drop-down reads a hidden sheet, as a list inside the rule may have only 255 characters."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet, choices = book.active, book.create_sheet("labels")
    sheet.title, sheet.freeze_panes, choices.sheet_state = "review", "A2", "hidden"
    _fill(sheet, [list(WIDTHS), *lines])
    _fill(choices, [[label] for label in labels])
    letters = {name: get_column_letter(number) for number, name in enumerate(WIDTHS, start=1)}
    wrapped, yellow = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", fgColor="FFF2CC")
    for name, letter in letters.items():
        sheet.column_dimensions[letter].width = WIDTHS[name]
        sheet[f"{letter}1"].font = Font(bold=True)
        for cell in sheet[letter]:
            cell.alignment = wrapped
    for cell in sheet[letters["label"]]:
        cell.fill = yellow
    rule = DataValidation("list", f"labels!$A$1:$A${len(labels)}", allow_blank=True, showErrorMessage=True)
    rule.add(f"{letters['label']}2:{letters['label']}{len(lines) + 1}")
    sheet.add_data_validation(rule)
    book.save(content := io.BytesIO())
    return content.getvalue()


def _fill(sheet: Any, lines: list[list]) -> None:
    for row, line in enumerate(lines, start=1):
        for column, value in enumerate(line, start=1):
            cell = sheet.cell(row, column)
            if not isinstance(value, str):
                cell.value = value
                continue
            if value:
                cell.value = NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
                cell.data_type = "s"  # openpyxl takes =1+1 for a formula, and #N/A for an error
            if len(value) <= 255:  # older versions of Excel show a longer cell of this format as ####
                cell.number_format = "@"
            cell.quotePrefix = bool(FORMULA.match(value))  # so that it is still text after an edit


WRITERS = {".xlsx": _xlsx, ".csv": _csv}
