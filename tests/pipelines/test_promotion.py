import json

import pandas as pd
import pytest
from pyspark.sql import functions as F

from kalbur.data.fingerprints import FILE
from pipelines import model_files, registry, sampling
from pipelines.fitted import trained_on
from pipelines.warehouse import Warehouse
from tests.made_up import reviews


def in_use(project):
    return project.table("models").query("in_use").model_id.item()


def predictions(project):
    columns = ["label", "confidence", "runner_up", "needs_review", "model_id"]
    return project.table("reviews_classified").set_index("id").sort_index()[columns]


def train_on_shuffled_labels(project):
    rows = reviews(280)
    project.write(rows.assign(label=rows.label.sample(frac=1, random_state=0).to_numpy()), name="labelled")
    project.configure(training='split = "split"')
    assert project.kalbur("train") == 0
    return project.last_run().model_id


def test_a_model_of_shuffled_labels_is_not_put_in_use(project, capsys):
    first, shuffled = in_use(project), train_on_shuffled_labels(project)
    said = capsys.readouterr().out
    assert f"NOT put in use: {shuffled}\n  It is worse on the current model's own test rows" in said
    assert all(part in said for part in ("routed elsewhere", "The weakest label is 'olum"))
    assert in_use(project) == first


@pytest.mark.slow
def test_a_model_that_would_route_no_row_is_not_put_in_use(project, capsys):
    first = in_use(project)
    project.configure(task='id = "id"\ntarget_precision = 0.999', training='split = "split"')
    project.write(reviews(280), name="labelled")
    assert project.kalbur("train") == 0
    assert "it would route no row" in capsys.readouterr().out
    assert in_use(project) == first


@pytest.mark.slow
def test_a_rollback_and_a_rescore_restore_the_predictions_exactly(project):
    project.write(reviews(30, seed=5)[["id", "text"]])
    project.night()
    before = predictions(project)
    assert project.kalbur("models", "promote", train_on_shuffled_labels(project)) == 0
    project.night("--rescore")
    assert not predictions(project).label.equals(before.label)
    assert project.kalbur("models", "rollback") == 0
    project.night("--rescore")
    assert predictions(project).equals(before)


def test_models_are_listed_with_their_cards(first_training, spark, capsys):
    [model] = first_training.table("models").itertuples()
    assert json.loads(model.libraries)["pyspark"] == spark.version
    assert first_training.kalbur("models") == 0
    line = capsys.readouterr().out.splitlines()[2].split()
    assert line == [model.model_id, "in", "use", "folded", model.data_version, "280", "100.0", "100.0", "100.0"]
    assert first_training.kalbur("models", "show") == 0
    card = capsys.readouterr().out
    assert all(part in card for part in (model.data_version, "olumsuz", "scikit-learn", "No model was in use"))
    assert first_training.kalbur("models", "promote") == 2


@pytest.mark.slow
def test_retraining_pruning_and_what_a_model_was_trained_on(project, spark, capsys):
    warehouse, rows, used = Warehouse(spark, str(project.warehouse)), reviews(420), [in_use(project)]
    assert project.kalbur("models", "rollback") == 2
    project.configure(task='id = "id"\ntarget_precision = 0.9', training='split = "split"')
    project.write(rows.assign(split=rows.split.mask(rows.id < 280, "test")), name="labelled")
    assert project.kalbur("train") == 0  # most of its test rows are the first model's train rows
    said = capsys.readouterr().out
    assert "neither model was fitted on: 60 of 60 right" in said
    assert "With target_precision 0.9: " in said
    used.append(in_use(project))

    project.write(rows.assign(label=rows.label.map({"olumlu": "iyi", "olumsuz": "kötü"})), name="labelled")
    assert project.kalbur("train") == 0
    assert "It lacks the labels 'olumlu', 'olumsuz'." in capsys.readouterr().out
    refused = project.last_run().model_id
    (project.warehouse / model_files.FOLDER / used[1] / "kalbur.json").unlink()
    assert project.kalbur("train") == 0
    assert "cannot be loaded" in capsys.readouterr().out
    used.append(in_use(project))
    assert project.kalbur("models", "rollback") == 2
    assert in_use(project) == used[2]

    assert trained_on(warehouse, "reviews", ["0"]) == []
    assert trained_on(warehouse, "reviews", ["2"]) == [used[2], refused, used[0]]
    (project.warehouse / model_files.FOLDER / used[1] / FILE).unlink()
    assert trained_on(warehouse, "reviews", ["0"]) == [used[1]]

    assert registry.prunable(warehouse, "reviews", keep=2) == [used[0]]
    assert registry.remove(warehouse, [used[0], used[2], refused]) == [used[0], refused]
    assert {folder.name for folder in (project.warehouse / model_files.FOLDER).iterdir()} == set(used[1:])
    assert set(project.table("models").query("path.isna()").model_id) == {used[0], refused}
    assert project.kalbur("models", "promote", refused) == 2


@pytest.mark.slow
def test_a_sampled_table_and_a_model_that_cannot_be_stored_are_both_told(project, monkeypatch, capsys):
    def store(warehouse, model_id, *rest, store=model_files.store):
        return 1 / 0 if "naive_bayes" in model_id else store(warehouse, model_id, *rest)

    monkeypatch.setattr(model_files, "store", store)
    project.configure(training='models = ["linear", "naive_bayes"]\nmax_rows = 200')
    assert project.kalbur("train") == 0
    said = capsys.readouterr()
    assert "FAILED naive_bayes" in said.out
    assert "a sample of 200 of the 280 labelled rows" in said.err
    assert project.last_run()[["rows_read", "rows_quarantined"]].tolist() == [280, 0]


@pytest.mark.slow
def test_a_model_that_has_lost_a_label_is_not_put_in_use(project, capsys):
    rows = reviews(280)
    rare = rows[:7].assign(id=rows.id + 1000, text="fatura itirazı " + rows.text, label="fatura", split="train")
    project.write(pd.concat([rows, rare]), name="labelled")
    project.configure(training='split = "split"')
    assert project.kalbur("train", "--promote", "always") == 0
    whole = in_use(project)
    project.write(rows, name="labelled")
    assert project.kalbur("train") == 0
    assert in_use(project) == whole
    assert "could no longer give every label" in capsys.readouterr().out


def test_a_large_table_is_sampled_by_label_however_it_is_cut(spark, monkeypatch):
    label = F.when(F.col("id") < 5, "rare").when(F.col("id") < 10, None).when(F.col("id") % 4 == 0, "b").otherwise("a")
    text = F.when(F.col("id") % 2 == 0, "copy").otherwise(F.col("id").cast("string"))

    def drawn(parts):
        table = spark.range(0, 20_000, 1, parts).select(text.alias("text"), label.alias("label"))
        return sampling.draw(table, 1_000, F.col("label"))

    one, other = drawn(1), drawn(3)
    assert (one.read, one.usable, one.left_out) == (20_000, 19_995, 18_995)
    assert sorted(map(tuple, one.rows.to_numpy())) == sorted(map(tuple, other.rows.to_numpy()))
    assert one.rows.label.value_counts().to_dict() == {"a": 746, "b": 249, "rare": 5}
    assert 0.45 < one.rows.text.eq("copy").mean() < 0.55
    monkeypatch.setattr(sampling, "MAX_BYTES", 2_000)
    assert 1_800 < drawn(1).rows.map(len).to_numpy().sum() < 2_020
