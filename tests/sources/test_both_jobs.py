"""The saved forms of one table, through training and through a night."""

import gzip
import shutil

import pytest

from kalbur.config import Task
from pipelines.labelled import read_labelled
from pipelines.warehouse import Warehouse
from tests.made_up import reviews
from tests.project import Project
from tests.sources.saved import INPUTS, SIX_ROWS

FORMS = sorted(file.name for pattern in ("excel*", "title*") for file in INPUTS.glob(pattern))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if "1254" in name else pytest.mark.slow) for name in FORMS]
)
def test_training_reads_every_form_alike(spark, tmp_path, name):
    task = Task(source=name, text="text", training={"source": name, "label": "id"})
    rows = read_labelled(Warehouse(spark, str(tmp_path / "w")), INPUTS, "reviews", task).rows
    without_html = ("006", "=TOPLA(A1) harika ürün C:\\yeni\\")
    assert sorted(zip(rows.label, rows.text, strict=True)) == [*SIX_ROWS[:5], without_html]


@pytest.mark.slow
def test_a_night_finds_the_same_rows_in_every_form(spark, tmp_path, capsys):
    project = Project(shutil.copytree(INPUTS, tmp_path / "in"))
    (project.folder / "clean.csv.gz").write_bytes(gzip.compress((INPUTS / "clean.csv").read_bytes()))
    project.write(reviews(120), name="labelled")
    project.configure(source="clean.csv")
    assert project.kalbur("train") == 0
    assert project.night() == (6, 0, 0, 0)
    for name in [*FORMS, "clean.csv.gz"]:
        project.configure(source=name)
        assert project.night() == (0, 6, 0, 0), name
    project.configure(source="unclosed-quote.csv")
    assert project.kalbur("classify") == 2
    assert "In unclosed-quote.csv, line 3 " in capsys.readouterr().err
    (project.folder / "totals.csv").write_bytes((INPUTS / "clean.csv").read_bytes() + b"Toplam,\n")
    project.configure(source="totals.csv")
    assert project.night() == (0, 6, 0, 1)
    assert project.rejects() == [("Toplam", "empty text")]
