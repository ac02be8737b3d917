import csv

import pyarrow as pa
import pytest
from deltalake import write_deltalake
from openpyxl import load_workbook

from pipelines import corrections, model_files, registry
from pipelines.fitted import trained_on
from pipelines.warehouse import Warehouse

LONG = "9007199254740993123"
SOURCE = {"007": "harika berbat", "7": "güzel kötü ekran", LONG: "=1+1 süper bozuk", "a": "hızlı yavaş", "b": "kırık"}


def by_person(project):
    rows = project.table("reviews_classified").query("labelled_by == 'person'")
    assert rows.confidence.eq(1).all()
    assert not rows.needs_review.any()
    return dict(zip(rows.id, rows.label, strict=True))


def reviewed(project):
    """A workbook that is filled in, with a mistyped label and a changed id, and each id's row in it."""
    project.write(list((SOURCE | {"twin": "HARİKA BERBAT"}).items()))
    project.night()
    file = project.folder / "inceleme.xlsx"
    assert project.kalbur("review", "export", str(file)) == 0
    book = load_workbook(file)
    lines = {line[0].value: line for line in book["review"].iter_rows(min_row=2)}
    assert set(lines) == set(SOURCE)
    for row_id, label in {"007": " OLUMLU", "7": "olumsuz", LONG: "olumsuz", "a": "olumlı", "b": "olumlu"}.items():
        lines[row_id][6].value = label
    lines["b"][0].value = "c"
    book.save(file)
    return file, {row_id: line[0].row for row_id, line in lines.items()}


def test_a_workbook_goes_out_and_comes_back(project, capsys):
    file, rows = reviewed(project)
    assert project.kalbur("review", "import", str(file)) == 2
    refusals = capsys.readouterr().err
    assert f"row {rows['a']}, id 'a': There is no label 'olumlı'. Did you mean 'olumlu'?" in refusals
    assert f"row {rows['b']}, id 'c': No classified row" in refusals
    assert by_person(project) == {"007": "olumlu", "7": "olumsuz", LONG: "olumsuz"}


@pytest.mark.slow
def test_a_correction_lasts_until_its_text_changes_or_a_newer_one_comes(project, capsys):
    file, _ = reviewed(project)
    assert project.kalbur("review", "import", str(file)) == 2
    assert (
        project.kalbur("sql", "insert into reviews_corrections (id, label) values ('007', 'olumsuz'), ('9', 'x')") == 0
    )
    project.write(list((SOURCE | {"7": "güzel süper ekran"}).items()))
    project.night("--rescore")
    assert by_person(project) == {"007": "olumsuz", LONG: "olumsuz"}

    before = project.table("reviews_corrections")
    assert before.set_index("id").reason["9"] == "No classified row has this id."
    assert project.kalbur("review", "import", str(file)) == 2
    assert "id '7': Its text has changed since the export" in capsys.readouterr().err
    assert project.table("reviews_corrections").equals(before)


@pytest.mark.slow
def test_corrections_from_any_engine_survive_a_crash_and_join_the_next_training(project, spark, monkeypatch, capsys):
    big = 2**63 - 1
    project.write([(1, "fatura sorusu"), (2, "şahane olmuş"), (big, "iade talebi"), (4, "berbat 0532 123 45 67")])
    project.night()
    file = project.folder / "inceleme.csv"
    assert project.kalbur("review", "export", str(file)) == 0
    lines = list(csv.DictReader(file.read_text("utf-8-sig").splitlines(), delimiter=";"))
    with file.open("w", encoding="cp1254", newline="") as saved:
        writer = csv.DictWriter(saved, list(lines[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(line | {"label": "Olumsuz" * (line["text"] == "iade talebi")} for line in lines)
    assert project.kalbur("review", "import", str(file)) == 0
    assert "1 applied, 3 blank" in capsys.readouterr().out

    for ids, labels in (([1, 2], ["olumlu", "olumlı"]), ([1, None], ["olumsuz", "olumlu"])):
        rows = pa.table({"id": ids, "label": labels})
        write_deltalake(project.warehouse / "reviews_corrections", rows, mode="append", schema_mode="merge")
    with monkeypatch.context() as patch:
        patch.setattr(corrections, "_record", lambda *_: 1 / 0)
        assert project.kalbur("review", "apply") == 1
    assert project.kalbur("review", "apply") == 0
    statuses = project.table("reviews_corrections").status.value_counts().to_dict()
    assert statuses == {"applied": 2, "replaced": 1, "refused": 2}
    assert project.kalbur("sql", "update reviews_corrections set label = 'olumlu' where id = 2") == 0
    assert project.kalbur("review", "apply") == 0
    assert by_person(project) == {1: "olumsuz", 2: "olumlu", big: "olumsuz"}
    assert project.kalbur("review", "export", str(project.folder / "kalan.csv")) == 0
    assert (project.folder / "kalan.csv").read_text().count("\n") == 2

    project.configure(training='split = "split"')
    assert project.kalbur("train") == 0
    assert "3 join the train rows" in capsys.readouterr().err
    warehouse = Warehouse(spark, str(project.warehouse))
    model = registry.find_model(warehouse, "reviews")
    assert model_files.load(warehouse, model).predict(["şahane olmuş", "iade talebi"]).label.tolist() == [
        "olumlu",
        "olumsuz",
    ]
    assert trained_on(warehouse, "reviews", [big]) == [model.model_id]
