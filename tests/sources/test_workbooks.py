from datetime import datetime

import pytest
from openpyxl import Workbook

from pipelines.sources import xlsx
from tests.sources.saved import INPUTS


@pytest.fixture
def book():
    workbook = Workbook()
    workbook.active.append(["id", "text"])
    return workbook


def test_cells_become_stable_text(book, read, tmp_path):
    for row in [
        (7, "=) çok güzel"),
        (8.0, datetime(2026, 12, 31, 14, 5)),
        (9.5, datetime(2026, 12, 31)),
        (None, None),
        (10**14, None),
        ("NA", "a_x000D_\nb"),
    ]:
        book.active.append(row)
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert read("a.xlsx") == [
        ("007", "=) çok güzel"),
        ("100000000000000", None),
        ("8", "2026-12-31 14:05:00"),
        ("9.5", "2026-12-31"),
        ("NA", "a\r\nb"),
    ]


def test_every_visible_sheet_with_the_columns_is_read(book, read, tmp_path, caplog):
    book.active.append([1, "a"])
    book.create_sheet("Kapak", 0).append(["Ocak raporu"])
    for title, state in (("Şubat", "visible"), ("Eski", "hidden")):
        sheet = book.create_sheet(title)
        sheet.sheet_state = state
        sheet.append(["TEXT", "ID"])
        sheet.append([title, 2])
    book.save(tmp_path / "a.xlsx")
    assert read("a.xlsx") == [("1", "a"), ("2", "Şubat")]
    assert caplog.messages == ["In a.xlsx, sheet 'Kapak' lacks the configured columns, and is not read."]


def test_error_cells_are_missing_values_and_are_counted(book, read, tmp_path, caplog):
    for row in [(1, "#NAME?", "#REF!"), ("#N/A", "iyi"), ("#N/A", "#DIV/0!"), (4, "#N/A"), (5, "#N/A yazıyor")]:
        book.active.append(row)
    book.active["B5"].data_type = "s"  # typed as text
    book.save(tmp_path / "a.xlsx")
    assert read("a.xlsx") == [("1", None), ("4", "#N/A"), ("5", "#N/A yazıyor"), (None, "iyi"), (None, None)]
    assert caplog.messages == ["Excel's error cells, such as #N/A, are read as missing values: 2 in 'text', 2 in 'id'."]


def test_a_merged_cell_belongs_to_every_row_that_it_spans(read):
    rows = read(INPUTS / "labels/merged-cells.xlsx", ["etiket", "yorum"])
    assert [(label, "kargo" in text) for label, text in rows] == [("fiyat", False)] * 3 + [("kargo", True)] * 3


def test_merged_titles_headers_and_blank_rows_give_no_rows(read, tmp_path):
    book = Workbook()
    rows = [["Ocak raporu"], [], ["text", "Etiketler"], [None, "a", "b"], ["bir", "x", "y"], [], ["iki"], ["üç", "z"]]
    for row in rows:
        book.active.append(row)
    for cells in ("A1:C2", "A3:A4", "B3:C3", "B5:B7", "C5:C1000"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert read("a.xlsx", ["text", "a", "b"]) == [("bir", "x", "y"), ("iki", "x", "y"), ("üç", "z", "y")]
    assert read("a.xlsx", ["text"]) == [("bir",), ("iki",), ("üç",), (None,)]


def test_empty_missing_and_too_large(book, read, refusal, tmp_path, monkeypatch):
    book.save(tmp_path / "a.xlsx")
    assert read("a.xlsx") == []
    assert "In a.xlsx, there is no column 'txt'" in refusal("a.xlsx", ["id", "txt"])
    book.active.append(["text", "id"])
    book.save(tmp_path / "b.xlsx")
    assert "In b.xlsx, line 2 repeats the header in another order" in refusal("b.xlsx")
    for what in ("characters", "cells", "rows", "bytes when unpacked"):
        with monkeypatch.context() as patch:
            patch.setitem(xlsx.LIMITS, what, 0)
            assert f"may hold 0 {what}" in refusal("a.xlsx")
    monkeypatch.setattr(xlsx, "MAX_BYTES", 100)
    assert "Save the rows as CSV or Parquet" in refusal("a.xlsx")
