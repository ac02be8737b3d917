"""`kalbur forget`."""

import pandas as pd
import pytest

from pipelines import erasing
from pipelines.names import id_text
from tests.made_up import reviews

ID, NAME = 987654321987, "zübeyir"
SECOND_LEVEL = """
    [tasks.topics]
    when = { task = "reviews", label = "olumsuz" }
    [tasks.topics.training]
    source = "labelled.parquet"
    label = "label"
"""


def every_stored_value(warehouse):
    """Also from the files that no table version uses any more, and from the logs."""
    files = [file for file in warehouse.rglob("*") if file.is_file()]
    return "".join(
        pd.read_parquet(file).to_csv() if file.suffix == ".parquet" else file.read_text(errors="ignore")
        for file in files
    )


def test_a_forgotten_row_leaves_no_trace_and_does_not_come_back(project, capsys):
    trained_on = int(reviews(280).query("split == 'train'").id.iloc[0])
    project.configure(terms_rows=100)
    others = [(-number, "ürün güzel") for number in range(1, 6)]
    project.write([(ID, f"{NAME} " * 6 + "ürün berbat"), (trained_on, "harika"), *others])
    project.night()
    assert project.kalbur("sql", f"insert into reviews_corrections (id, label) values ({ID}, 'olumlu')") == 0
    assert NAME in every_stored_value(project.warehouse)
    assert project.kalbur("forget", f"{ID}.0", str(trained_on), "nothing") == 0
    said = capsys.readouterr().out
    assert project.table("models").model_id[0] in said
    assert "2 from reviews_classified" in said
    assert "No table held 'nothing'" in said
    project.write([(float(ID), f"{NAME} ürün berbat"), *others, (None, "kötü")])
    assert project.night() == (0, 5, 0, 1)
    assert project.last_run().rows_forgotten == 1
    stored = every_stored_value(project.warehouse)
    assert NAME not in stored
    assert str(ID) not in stored
    assert project.labels() == {number: "olumlu" for number, _ in others}
    assert project.table("reviews_daily").rows.sum() == 5
    assert "ürün güzel" in set(project.table("terms").term)


def test_a_whole_number_is_one_id_whatever_its_type(spark):
    ids = spark.sql("select 1042 a, 1042D b, cast(1042 as decimal(38, 10)) c, '1042' d, 10.50 e")
    assert list(ids.select(*(id_text(ids, name) for name in ids.columns)).first()) == [*["1042"] * 4, "10.50"]


@pytest.mark.slow
def test_with_no_id_only_the_named_rows_go_even_if_it_is_stopped(project, capsys, monkeypatch):
    columns, secret = ("text", "status"), f"{NAME} ürün berbat"
    project.configure('keep = ["status"]')
    rows = [(secret, "açık"), ("güzel", "açık"), ("güzel", "açık"), ("güzel", "tek")]
    project.write(rows, columns)
    project.night()
    ids = project.table("reviews_classified").sort_values("id").groupby(["text", "status"]).id.first()
    assert project.kalbur("forget", ids["güzel", "açık"]) == 2
    assert "1 more have the same" in capsys.readouterr().err
    with monkeypatch.context() as patch:
        patch.setattr(erasing, "erase", lambda *_: 1 / 0)
        assert project.kalbur("forget", ids[secret, "açık"], ids["güzel", "tek"]) == 1
    assert project.night() == (0, 2, 0, 0)
    assert project.kalbur("forget", ids[secret, "açık"], ids["güzel", "tek"]) == 0
    project.write([*rows, (secret, "kapalı"), ("güzel", "yeni")], columns)
    assert project.night() == (1, 2, 0, 0)
    assert project.last_run().rows_forgotten == 3
    assert NAME not in every_stored_value(project.warehouse)
    assert len(list(project.warehouse.glob("_secret/forgotten.list/*.json"))) == 1


@pytest.mark.slow
def test_it_reaches_each_level_an_earlier_text_and_a_row_that_lacks_its_id(project):
    project.configure(rest=SECOND_LEVEL, terms_rows=100)
    assert project.kalbur("train", "--task", "topics") == 0
    project.write([("1", f"{NAME} ürün berbat bozuk kötü"), ("2", "berbat bozuk"), (None, f"{NAME} aradı")])
    project.night()
    assert set(project.labels("topics")) == {"1", "2"}
    project.write([("1", ""), ("2", "berbat bozuk"), (None, f"{NAME} aradı")])
    project.night()
    [row_key] = project.table("reviews_quarantine").query("id.isna()").row_key
    assert project.kalbur("forget", "1", row_key) == 0
    assert project.night() == (0, 1, 0, 0)
    assert (set(project.labels("topics")), project.rejects()) == ({"2"}, [])
    assert NAME not in every_stored_value(project.warehouse)


@pytest.mark.slow
def test_neither_a_labelled_table_without_ids_nor_a_new_task_name_brings_it_back(project, capsys):
    secret, labelled = f"{NAME} ürün berbat", reviews(280)[["text", "label", "split"]]
    labelled.loc[len(labelled)] = [secret, "olumlu", "train"]
    project.write(labelled, name="labelled")
    project.configure(training='split = "split"')
    assert project.kalbur("train", "--promote", "always") == 0
    learned = project.last_run().model_id
    project.write([(ID, secret), (1, "ürün güzel")])
    project.night()
    assert NAME in every_stored_value(project.warehouse)
    assert project.kalbur("forget", str(ID)) == 0
    assert f"Trained on these rows: {learned}\n" in capsys.readouterr().out
    assert project.kalbur("train", "--promote", "always") == 0
    assert project.last_run()[["rows_read", "rows_quarantined"]].tolist() == [280, 0]
    assert project.kalbur("maintain", "--keep-models", "0") == 0
    config = project.folder / "kalbur.toml"
    config.write_text(config.read_text().replace("tasks.reviews", "tasks.renamed"))
    assert [project.kalbur("train"), project.kalbur("classify")] == [0, 0]
    assert project.labels("renamed") == {1: "olumlu"}
    assert NAME not in every_stored_value(project.warehouse)
    assert project.kalbur("forget", "1") == 0
    assert "are not in the config: reviews_classified" in capsys.readouterr().out
