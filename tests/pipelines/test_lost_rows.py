"""Nights that could overwrite rows or drop corrections, and do not."""

import shutil

import pandas as pd
import pytest

from tests.made_up import reviews

GOOD, BAD = "ürün harika ve güzel", "ürün berbat ve bozuk"


def correct(project, row_id, label):
    assert project.kalbur("sql", f"insert into reviews_corrections (id, label) values ({row_id!r}, '{label}')") == 0


def test_an_unrelated_source_whose_ids_overlap_fails_the_gate(project, capsys):
    ours = reviews(30)
    project.write(ours)
    project.night()
    before = project.table("reviews_classified")
    project.write(reviews(30, seed=1))
    assert project.kalbur("classify") == 3
    assert "--accept-new-texts" in capsys.readouterr().err
    pd.testing.assert_frame_equal(project.table("reviews_classified"), before)
    assert project.night("--accept-new-texts") == (30, 0, 0, 0)


@pytest.mark.slow
def test_a_re_encoded_source_and_another_text_setting_pass_that_gate(project):
    ours = reviews(30).assign(body=reviews(30, seed=1).text)
    project.write(ours)
    project.night()
    project.write(ours.assign(text=ours.text.str.encode("ascii", "replace").str.decode("ascii") + "."), name="salı")
    project.configure(source="salı.parquet")
    assert project.night() == (30, 0, 0, 0)
    project.configure('id = "id"\ntext = "body"', source="salı.parquet")
    assert project.night() == (30, 0, 0, 0)


@pytest.mark.slow
@pytest.mark.parametrize("task", ['id = "id"', 'keep = ["id"]\nmode = "snapshot"\ncommit_rows = 10'])
def test_corrections_outlast_a_lost_secret(project, task):
    project.configure(task)
    project.write([(number, f"{GOOD} 0532 000 00 0{number % 2}") for number in range(30)])
    project.night()
    rows = project.table("reviews_classified")
    [row_id] = rows.id[rows.get("source_id", rows.id) == 7].tolist()
    correct(project, row_id, "olumsuz")
    project.night()
    shutil.rmtree(project.warehouse / "_secret")
    assert project.kalbur("classify") == 2
    for _ in range(2):
        assert project.night("--rescore") == (30, 0, 0, 0)
        rows = project.table("reviews_classified").query("labelled_by == 'person'")
        assert list(zip(rows.get("source_id", rows.id), rows.label, strict=True)) == [(7, "olumsuz")]


@pytest.mark.slow
def test_no_label_changes_before_the_drift_gate(project):
    project.write([(1, GOOD)])
    project.night()
    correct(project, 1, "olumsuz")
    project.configure('id = "id"\ndrift.gate = true')
    project.write([(number, "mahallede su kesintisi") for number in range(2, 300)])
    assert (project.kalbur("classify"), project.labels()) == (3, {1: "olumlu"})
    project.write([(1, GOOD)])
    project.night("--rescore")
    assert project.labels() == {1: "olumsuz"}


@pytest.mark.slow
def test_a_table_follows_when_its_partition_folders_keep_their_zeros(project):
    project.configure('keep = ["sube"]')
    project.write([(GOOD, 7), (BAD, 12)], ("text", "sube"))  # as format 1 read the folders
    project.night()
    before = project.labels()
    project.configure('keep = ["sube"]', source="folders")
    pd.DataFrame({"text": [GOOD, BAD], "sube": ["007", "012"]}).to_parquet(
        project.folder / "folders", partition_cols=["sube"]
    )
    for _ in range(2):
        assert project.night() == (0, 2, 0, 0)
        assert project.labels() == before
        assert sorted(project.table("reviews_classified").sube) == ["007", "012"]


@pytest.mark.slow
def test_a_second_level_with_derived_ids_keeps_its_corrections_through_a_lost_secret(project):
    level = '[tasks.topics]\nwhen = { task = "reviews", label = "olumsuz" }\n'
    level += 'training = { source = "labelled.parquet", label = "label" }'
    project.configure('mode = "snapshot"', rest=level)
    assert project.kalbur("train", "--task", "topics") == 0
    project.write([(BAD,)], ["text"])
    project.night()
    [row_id] = project.labels("topics")
    assert project.kalbur("sql", f"insert into topics_corrections (id, label) values ('{row_id}', 'olumlu')") == 0
    shutil.rmtree(project.warehouse / "_secret")
    project.night("--rescore")
    assert row_id not in project.labels("topics")
    assert list(project.labels("topics").values()) == ["olumlu"]
