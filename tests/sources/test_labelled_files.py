"""Labelled files as people keep them."""

import logging

import pandas as pd
import pytest

from kalbur.config import Task
from pipelines.labelled import read_labelled
from pipelines.warehouse import Warehouse
from tests.sources.saved import INPUTS


@pytest.fixture
def labelled(spark, tmp_path, caplog):
    """The training rows of a file with the columns `yorum` and `etiket`."""
    caplog.set_level(logging.INFO, "pipelines")

    def read(file, **training):
        task = Task(source=str(file), text="yorum", training={"source": str(file), "label": "etiket"} | training)
        return read_labelled(Warehouse(spark, str(tmp_path / "w")), tmp_path, "desk", task)

    return read


def test_placeholders_are_counted_and_are_no_labels(labelled, caplog):
    table = labelled(INPUTS / "labels/placeholders.csv")
    assert table.rows.label.value_counts().to_dict() == {"kargo": 2, "fiyat": 2}
    assert table.facts == {"rows_read": 8, "rows_quarantined": 4}
    assert "4 rows have a placeholder, which is no label: NA (1), NULL (1), \\N (1), nan (1)." in caplog.text


def test_error_cells_are_neither_labels_nor_texts(labelled, caplog):
    rows = labelled(INPUTS / "labels/error-cells.xlsx").rows
    assert set(rows.label) == {"kargo", "fiyat"}
    assert not rows.text.str.contains("#").any()
    assert "error cells" in caplog.text


def test_a_decimal_comma_makes_no_new_label(labelled):
    table = labelled(INPUTS / "labels/decimal-comma.csv", label="puan")
    assert table.rows.label.value_counts().to_dict() == {"1": 4, "5": 4}


def test_several_annotators_in_a_file_from_turkish_excel(labelled, write, caplog):
    lines = [
        "yorum;a;b",
        "NULL;#YOK;Şikayet",
        "iki;sikayet;#DEĞER!",
        "üç;NA;NA",
        "dört;#AD?;#BAŞV!",
        "beş;kır;",
        "altı;;kir",
    ]
    table = labelled(write("a.csv", "\n".join(lines).encode("cp1254")), label=["a", "b"], real_labels="NA")
    expected = {"NULL": "Şikayet", "iki": "Şikayet", "üç": "NA", "beş": "kır", "altı": "kir"}
    assert dict(zip(table.rows.text, table.rows.label, strict=True)) == expected
    assert "3 rows have a placeholder" in caplog.text
    assert "the label 'Şikayet' takes in 'sikayet' (1)" in caplog.text
    assert "the labels 'kir' and 'kır' stay apart" in caplog.text


def test_a_typed_table_has_nulls_of_its_own_and_no_placeholders(labelled, tmp_path):
    labels = ["NA", "destek@firma.com", "satis@firma.com", "Ayşe Yılmaz", None]
    pd.DataFrame({"yorum": list("abcde"), "etiket": labels}).to_parquet(tmp_path / "a.parquet")
    assert labelled(tmp_path / "a.parquet").rows.label.tolist() == labels[:-1]


@pytest.mark.parametrize("rows", ["", "bir,NULL\n"])
def test_a_file_with_no_labelled_row_gives_none(labelled, write, rows):
    assert labelled(write("a.csv", f"yorum,etiket\n{rows}")).rows.empty
