"""Warehouses as earlier releases wrote them. Never write one again: add one when a format version changes.

`python -m tests.stored.test_stored_warehouse FILE` writes one with today's code, from made-up rows.
"""

import os
import shutil
import sys
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from deltalake import DeltaTable

from tests.made_up import reviews
from tests.project import Project

STORED = ["format-1.tar.xz", "format-2.tar.xz"]
COLUMNS = ("id", "text", "at")
ROWS = [(1, "ürün harika", datetime(2026, 1, 1)), (2, "kargo berbat", datetime(2026, 1, 2)), (3, "", None)]
LASTING = ["id", "text", "at", "label", "model_label", "labelled_by", "confidence", "model_id", "text_hash"]


def write(file):
    with TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.write(reviews(70), name="labelled")
        project.configure('id = "id"\nkeep = ["at"]\nupdated_at = "at"', 'split = "split"', terms_rows=10)
        assert project.kalbur("train") == 0
        project.write(ROWS, COLUMNS)
        project.night()
        assert project.kalbur("sql", "insert into reviews_corrections (id, label) values (2, 'olumlu')") == 0
        project.night()
        shutil.make_archive(str(file).removesuffix(".tar.xz"), "xztar", folder)


@pytest.fixture(params=STORED)
def stored(request, spark, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(request.param), tmp_path, filter="data")
    return Project(tmp_path)


def rows_of(project):
    return project.table("reviews_classified")[LASTING].sort_values("id").round(5).to_dict("records")


def test_it_opens_whole_and_scores_as_it_did(stored):
    before = rows_of(stored)
    stored.write([*ROWS, (4, "paket bozuk", None)], COLUMNS)
    assert stored.night() == (1, 3, 0, 0)
    assert stored.night("--rescore") == (3, 1, 0, 0)
    assert rows_of(stored)[:2] == before
    assert (stored.labels(), stored.rejects()) == ({1: "olumlu", 2: "olumlu", 4: "olumsuz"}, [(3, "empty text")])


@pytest.mark.slow
def test_a_correction_outlasts_a_night_in_quarantine(stored):
    stored.write([ROWS[0], (2, "", ROWS[1][2])], COLUMNS)
    stored.night()
    assert stored.labels() == {1: "olumlu"}
    stored.write(ROWS, COLUMNS)
    stored.night()
    assert [rows_of(stored)[1][name] for name in ("label", "model_label")] == ["olumlu", "olumsuz"]


def test_a_table_of_a_newer_format_is_refused(stored, capsys):
    table = DeltaTable(stored.warehouse / "reviews_classified")
    assert int(table.metadata().configuration["kalbur.format"]) >= 1
    table.alter.set_table_properties({"kalbur.format": "999"}, raise_if_not_exists=False)
    assert stored.kalbur("classify") == 2
    assert "reviews_classified was written by a newer Kalbur" in capsys.readouterr().err


@pytest.mark.slow
def test_maintain_compacts_and_prunes_and_changes_no_row(stored):
    for _ in range(2):
        assert stored.kalbur("train", "--promote", "always") == 0
    (stored.warehouse / "_models" / "reviews-linear-killed.partial").mkdir()
    old, new = (stored.warehouse / "reviews_classified" / f"{age}-unused.parquet" for age in ("old", "new"))
    old.touch(), new.touch(), os.utime(old, (0, 0))
    before = {name: stored.table(name) for name in stored.tables() - {"runs", "models"}}
    assert stored.kalbur("maintain", "--keep-models", "0") == 0
    for name, rows in before.items():
        assert sorted(stored.table(name).to_csv(index=False).split("\n")) == sorted(
            rows.to_csv(index=False).split("\n")
        )
    assert len(DeltaTable(stored.warehouse / "quality_checks").file_uris()) == 1
    assert (old.exists(), new.exists()) == (False, True)
    models = stored.table("models").sort_values("trained_at")
    assert models.path.notna().tolist() == [False, False, True]
    assert {folder.name for folder in (stored.warehouse / "_models").iterdir()} == set(models.model_id[2:])
    assert len(list(stored.warehouse.glob("_reports/reviews/train-*"))) == 1
    assert stored.night("--rescore") == (2, 1, 0, 0)


if __name__ == "__main__":
    write(Path(sys.argv[1]).absolute())
