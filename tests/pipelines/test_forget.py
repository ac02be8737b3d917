"""`kalbur forget`."""

import shutil

import pytest
from deltalake import DeltaTable

from kalbur.config import Config, Task
from pipelines import erasing
from pipelines.forget import sharing_ids
from pipelines.forgotten import Forgotten, add_entries, ids_entry
from pipelines.names import id_text
from pipelines.origins import id_origins
from pipelines.warehouse import Warehouse
from tests.made_up import reviews
from tests.project import Project

ID = 987654321987
NAME = "zımbırtı"  # a word of the row's own that no mask hides
SECOND_LEVEL = """
    [tasks.topics]
    when = { task = "reviews", label = "olumsuz" }
    [tasks.topics.training]
    source = "labelled.parquet"
    label = "label"
"""


def test_a_forgotten_row_leaves_no_trace_and_does_not_come_back(project, capsys):
    trained_on = int(reviews(280).query("split == 'train'").id.iloc[0])
    project.configure(terms_rows=100)
    others = [(-number, "ürün güzel") for number in range(1, 6)]
    project.write([(ID, f"{NAME} " * 6 + "ürün berbat"), (trained_on, "harika"), *others])
    project.night()
    assert project.kalbur("sql", f"insert into reviews_corrections (id, label) values ({ID}, 'olumlu')") == 0
    assert NAME in project.every_stored_value()
    assert project.kalbur("forget", f"{ID}.0", str(trained_on), "nothing") == 0
    said = capsys.readouterr().out
    assert project.table("models").model_id[0] in said
    assert "2 from reviews_classified" in said
    assert "No table held 'nothing'" in said
    project.write([(float(ID), f"{NAME} ürün berbat"), *others, (None, "kötü")])
    assert project.night() == (0, 5, 0, 1)
    assert project.last_run().rows_forgotten == 1
    stored = project.every_stored_value()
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
    assert NAME not in project.every_stored_value()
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
    assert NAME not in project.every_stored_value()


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
    assert NAME in project.every_stored_value()
    assert project.kalbur("forget", str(ID)) == 0
    assert f"Trained on these rows: {learned}\n" in capsys.readouterr().out
    assert project.kalbur("train", "--promote", "always") == 0
    assert project.last_run()[["rows_read", "rows_quarantined"]].tolist() == [280, 0]
    assert project.kalbur("maintain", "--keep-models", "0") == 0
    config = project.folder / "kalbur.toml"
    config.write_text(config.read_text().replace("tasks.reviews", "tasks.renamed"))
    assert [project.kalbur("train"), project.kalbur("classify")] == [0, 0]
    assert project.labels("renamed") == {1: "olumlu"}
    assert NAME not in project.every_stored_value()
    assert project.kalbur("forget", "1") == 0
    assert "are not in the config: reviews_classified" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize("since", ["the session's default", "someone's ALTER TABLE"])
def test_deletion_vectors_leave_no_text_behind(project, spark, since):
    default = "spark.databricks.delta.properties.defaults.enableDeletionVectors"
    spark.conf.set(default, "true")
    try:
        project.write([(ID, f"{NAME} ürün berbat"), *[(number, "ürün güzel") for number in range(30)]])
        assert project.kalbur("classify") == 0
    finally:
        spark.conf.unset(default)
    assert DeltaTable(project.warehouse / "reviews_classified").protocol().min_reader_version == 1
    if since == "someone's ALTER TABLE":
        table = f"delta.`{project.warehouse / 'reviews_classified'}`"
        spark.sql(f"ALTER TABLE {table} SET TBLPROPERTIES (delta.enableDeletionVectors = true)")
    assert project.kalbur("forget", str(ID)) == 0
    assert NAME not in project.every_stored_value()


def test_tasks_that_spell_one_source_differently_share_their_ids(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    same = [
        "data.csv",
        "./data.csv",
        "old/../data.csv",
        "link/data.csv",
        f"{tmp_path}/data.csv",
        f"file:{tmp_path}/data.csv",
    ]
    tasks = {f"task_{number}": {"source": source, "id": "ID", "text": "text"} for number, source in enumerate(same)}
    others = {"file": {"source": "other.csv", "id": "id"}, "column": {"source": "data.csv", "id": "no"}}
    others = {name: task | {"text": "text"} for name, task in others.items()}
    config = Config(warehouse="warehouse", tasks=tasks | others, folder=tmp_path)
    assert list(sharing_ids(config, "task_1")) == list(tasks)


@pytest.mark.slow
@pytest.mark.parametrize("task", ['id = "id"', 'keep = ["id"]'])
def test_a_new_name_in_a_moved_folder_brings_no_row_back(project, task):
    project.configure(task)
    project.write([(1, f"{NAME} ürün berbat"), (2, "güzel"), (3, "güzel")])
    project.night()
    rows = project.table("reviews_classified")
    number = rows.get("source_id", rows.id)
    assert project.kalbur("forget", *map(str, rows.id[number != 3])) == 0
    moved = Project(shutil.move(project.folder, project.folder.with_name("taşındı")))
    config = moved.folder / "kalbur.toml"
    config.write_text(config.read_text().replace("tasks.reviews", "tasks.renamed").replace('"source.', '"./source.'))
    assert [moved.kalbur("train"), moved.kalbur("classify")] == [0, 0]
    rows = moved.table("renamed_classified")
    assert rows.get("source_id", rows.id).tolist() == [3]


def test_another_project_of_one_warehouse_keeps_its_own_rows(spark, tmp_path):
    warehouse = Warehouse(spark, str(tmp_path / "warehouse"))
    task = Task(source="data.csv", id="id", text="text")
    ours = tmp_path / "ours"
    ours.mkdir()
    add_entries(warehouse, ours, [ids_entry(warehouse, id_origins(ours, task), ["1"])])
    rows = spark.createDataFrame([(1,), (2,)], "id long")

    def left_in(folder):
        return sorted(row.id for row in Forgotten(warehouse, folder, "new", task).without_ids(rows, "id").collect())

    assert left_in(tmp_path / "theirs") == [1, 2]
    assert left_in(ours.rename(tmp_path / "moved")) == [2]


@pytest.mark.slow
def test_a_test_row_goes_although_it_is_masked_in_another_way(project):
    secret = f"{NAME} ürün berbat, adım Ayşe Örnekoğlu"
    labelled = reviews(140)[["text", "label", "split"]]
    labelled.loc[len(labelled)] = [secret, "olumsuz", "test"]
    project.write(labelled, name="labelled")
    project.configure(training='split = "split"')
    assert project.kalbur("train", "--promote", "never") == 0
    project.configure('id = "id"\nmasking.allow = ["Ayşe Örnekoğlu"]')
    project.write([(ID, secret), (1, "ürün güzel")])
    project.night()
    assert project.kalbur("forget", str(ID)) == 0
    assert NAME not in project.table("test_rows").to_csv()
