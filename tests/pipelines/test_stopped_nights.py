"""Nights that fail or are stopped, and the run after them."""

import json

import pandas as pd
import pytest

from pipelines.outputs import Outputs
from tests.made_up import reviews

GOOD, BAD = "ürün harika ve güzel", "ürün berbat ve bozuk"


def test_rows_move_between_the_tables_even_if_a_run_dies_between_commits(project, monkeypatch):
    project.write([("a", GOOD), ("b", ""), (None, BAD), (None, BAD), ("gone", "")])
    assert project.night() == (1, 0, 0, 4)
    project.write([("a", "<p>&nbsp;</p>"), ("b", GOOD), ("c", BAD)])
    with monkeypatch.context() as patch:
        patch.setattr(Outputs, "_publish", lambda *_: 1 / 0)
        assert project.kalbur("classify") == 1
    assert project.last_run().status == "failed"
    assert project.labels() == {"a": "olumlu"}
    project.write([("b", GOOD), ("c", BAD)])
    project.night()
    assert project.labels() == {"b": "olumlu", "c": "olumsuz"}
    assert project.rejects() == [("a", "empty text"), ("gone", "empty text"), (None, "missing id")]


def test_a_large_night_commits_in_parts_and_resumes(project, monkeypatch):
    project.write([(0, ""), (1, GOOD), (None, BAD)])
    project.night()
    project.configure('id = "id"\ncommit_rows = 20')
    project.write([(number, BAD) for number in range(41)] + [(41, "")])
    publish = Outputs._publish
    with monkeypatch.context() as patch:  # only the first part replaces a row
        patch.setattr(Outputs, "_publish", lambda *given: publish(*given) if given[-1] else 1 / 0)
        assert project.kalbur("classify") == 1
    done = project.labels()
    assert done[1] == "olumsuz"
    assert 10 < len(done) < 31
    assert set(project.table("reviews_quarantine").id.dropna()) == {0, 41}
    project.configure('id = "id"\ncommit_rows = 9')
    assert project.night() == (41 - len(done), len(done) + 1, 0, 0)
    assert (project.labels(), project.rejects()) == (dict.fromkeys(range(41), "olumsuz"), [(41, "empty text")])
    assert project.table("reviews_daily").rows.sum() == 41


def test_the_summary_has_this_run_and_runs_has_a_killed_one(project):
    notes, file = project.warehouse / "_running" / "reviews.classify", project.folder / "summary.json"
    notes.mkdir(parents=True)
    (notes / "20260101T020000-abcdef").touch()
    project.write([(1, GOOD), (2, "")])
    project.night("--summary", str(file))
    summary = json.loads(file.read_text())
    [run] = summary["runs"]
    assert (summary["exit_code"], run["status"], run["rows_read"], run["rows_quarantined"]) == (0, "succeeded", 2, 1)
    killed = project.table("runs").set_index("run_id").loc["20260101T020000-abcdef"]
    assert (killed.status, killed.started_at) == ("failed", pd.Timestamp("2026-01-01 02:00", tz="UTC"))
    assert not list(notes.iterdir())
    assert project.kalbur("classify", "--task", "nothing", "--summary", str(file)) == 2
    assert "no task 'nothing'" in json.loads(file.read_text())["error"]


def test_a_failed_gate_publishes_nothing_and_fails_again(project, capsys):
    rows = reviews(200)
    project.write(rows.assign(text=rows.text.mask(rows.id < 41, "")))
    before = project.tables()
    assert [project.kalbur("classify"), project.kalbur("classify")] == [3, 3]
    assert "41 rows: empty text" in capsys.readouterr().err
    assert project.tables() == before
    assert project.last_run().status == "gate_failed"
    assert project.table("quality_checks").query("not passed").observed.tolist() == ["0.205", "0.205"]


@pytest.mark.slow
def test_corrections_wait_for_a_night_that_passes_its_gate(project):
    project.write([(1, GOOD)])
    project.night()
    assert project.kalbur("sql", "insert into reviews_corrections (id, label) values (1, 'olumsuz')") == 0
    project.write([(number, "") for number in range(2, 300)])
    assert (project.kalbur("classify"), project.labels()) == (3, {1: "olumlu"})
    project.write([(1, GOOD), (2, GOOD)])
    assert project.night() == (1, 1, 0, 0)
    assert project.labels() == {1: "olumsuz", 2: "olumlu"}


def test_one_failing_task_does_not_stop_another(project, capsys):
    project.write([(1, GOOD)])
    config = project.folder / "kalbur.toml"
    config.write_text(
        config.read_text().replace("[tasks.reviews]", '[tasks.a]\nsource = "x"\ntext = "x"\n[tasks.reviews]')
    )
    assert project.kalbur("classify") == 2
    assert "a: No model is in use" in capsys.readouterr().err
    assert project.labels() == {1: "olumlu"}


def test_a_damaged_model_is_refused(project, capsys):
    project.write([(1, GOOD)])
    [folder] = (project.warehouse / "_models").iterdir()
    next(folder.glob("weights/*")).write_bytes(b"")
    assert project.kalbur("classify") == 2
    assert "damaged weights/" in capsys.readouterr().err
