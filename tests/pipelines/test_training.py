import json

import pandas as pd
import pytest
from deltalake import DeltaTable

from kalbur.data.mapping_file import read_mapping
from tests import small_neural
from tests.made_up import reviews
from tests.project import Project


def test_training_fills_its_tables_and_every_column_has_a_comment(first_training):
    expected = {"runs", "quality_checks", "models", "model_metrics", "class_metrics", "confusion", "terms"}
    assert first_training.tables() == expected | {"label_stats", "data_audit", "test_rows"}
    for name in first_training.tables():
        table = DeltaTable(first_training.warehouse / name)
        assert table.protocol().min_reader_version == 1
        assert all(field.metadata["comment"] for field in table.schema().fields)
    [test] = first_training.table("model_metrics").query("split == 'test'").itertuples()
    assert (test.model, test.preparation, test.rows, test.accuracy) == ("linear", "folded", 40, 1.0)
    assert min(test.train_seconds, test.rows_per_second, test.size_bytes) > 0
    assert (test.routed_share, test.routed_precision) == (1, 1)
    assert test.calibration_error < 0.05
    labels = first_training.table("class_metrics").query("split == 'test'")
    assert labels[["routed_share", "routed_precision", "routed_elsewhere"]].to_numpy().tolist() == [[1, 1, 0]] * 2
    assert first_training.table("models").threshold.item() == 0.5
    confusion = first_training.table("confusion").query("split == 'test'")
    assert confusion[["actual", "predicted", "count"]].to_numpy().tolist() == [
        ["olumlu"] * 2 + [20],
        ["olumsuz"] * 2 + [20],
    ]
    stats = first_training.table("label_stats").query("label.isna()")
    assert dict(zip(stats.preparation, stats.rows, strict=True)) == {"raw": 280, "folded": 280}


def test_a_contest_of_models_then_a_rescore(project, backbone, capsys):
    project.write([(1, "harika güzel süper"), (2, "berbat kötü bozuk")])
    project.night()
    rows = reviews(280)
    project.write(rows.assign(label=rows.label.map({"olumlu": 1.0, "olumsuz": 0.0})), name="labelled")
    small = "\n".join(f"{key} = {json.dumps(value)}" for key, value in small_neural.SETTINGS["transformer"].items())
    project.configure(
        training=f"""models = ["ensemble", "naive_bayes"]
        backbone = ["{backbone}", "{project.folder}"]
        search.linear.c = [1e-9, 0.5]""",
        rest=f"[tasks.reviews.training.transformer]\n{small}",
    )
    assert project.kalbur("train", "--promote", "always") == 0
    assert "FAILED transformer" in capsys.readouterr().out
    models = project.table("models").query("run_id == @project.last_run().run_id")
    assert sorted(models.model[models.error.isna()]) == ["ensemble", "linear", "naive_bayes", "transformer"]
    assert "Cannot load the model" in models.error.dropna().item()
    assert models.query("model == 'linear'").variant.item().startswith("c=")
    in_use = project.table("models").query("in_use").model_id.item()
    validation = project.table("model_metrics").query("split == 'validation' and model_id in @models.model_id")
    assert validation.set_index("model_id").accuracy[in_use] == validation.accuracy.max()

    project.write([(1, "harika güzel süper")])
    assert project.night() == (0, 1, 0, 0)
    assert project.labels() == {1: "olumlu", 2: "olumsuz"}
    assert project.night("--rescore") == (1, 0, 0, 0)
    assert project.labels() == {1: "1", 2: "0"}
    assert set(project.table("reviews_classified").model_id) == {in_use}


def test_a_row_enters_and_leaves_the_second_level_with_its_first_label(project):
    rows = reviews(280)
    project.write(
        rows.assign(topic=rows.text.str.contains("kargo").map({True: "kargo", False: "ürün"})), name="labelled"
    )
    second = """
        [tasks.topics]
        when = { task = "reviews", label = "olumsuz" }
        terms_rows = 0
        [tasks.topics.training]
        source = "labelled.parquet"
        label = "topic"
        split = "split"
        where = "label = 'olumsuz'"
        folds = 2
    """
    project.configure(training='split = "split"', rest=second)
    assert project.kalbur("train", "--task", "topics") == 0
    metrics = project.table("model_metrics").query("task == 'topics'").set_index("split")
    assert metrics.rows[["test", "test_both_levels", "cross_validation"]].tolist() == [20, 40, 120]
    assert metrics.accuracy["test_both_levels"] == pytest.approx((1 + metrics.accuracy["test"]) / 2)
    project.write([(1, "kargo berbat kötü"), (2, "ekran harika güzel")])
    project.night()
    assert project.labels("topics") == {1: "kargo"}
    project.write([(1, "kargo harika güzel"), (2, "ekran berbat kötü")])
    project.night()
    assert project.labels("topics") == {2: "ürün"}


def test_votes_mapping_and_augmentation_reach_the_model(spark, tmp_path):
    project, rows = Project(tmp_path), reviews(140)
    third = rows.label.mask(rows.id == 0, "olumsuz")
    project.write(rows.assign(b=rows.label.str.upper().mask(rows.id == 0, None), c=third), name="labelled")
    project.configure(training='label_mapping = "reviews-labels.toml"\naugment.typing_noise = true')
    config = tmp_path / "kalbur.toml"
    config.write_text(config.read_text().replace('label = "label"', 'label = ["label", "b", "c"]'))
    assert project.kalbur("consolidate", "--k", "2") == 0
    assert read_mapping(tmp_path / "reviews-labels.toml") == {"olumlu": "olumlu", "olumsuz": "olumsuz"}
    assert project.kalbur("consolidate") == 2
    (tmp_path / "reviews-labels.toml").write_text('[labels]\nolumlu = "iyi"')
    assert project.kalbur("train") == 0
    assert project.table("models").labels.item().tolist() == ["iyi", "olumsuz"]
    assert project.last_run()[["rows_read", "rows_quarantined"]].tolist() == [140, 1]
    assert set(project.table("augmented_rows").origin) == {"typing_noise"}


def test_a_table_with_one_label_fails_the_gate(spark, tmp_path, capsys):
    project = Project(tmp_path)
    project.write(reviews(30).assign(label="olumlu"), name="labelled")
    project.configure()
    assert project.kalbur("train") == 3
    assert "distinct labels is 1" in capsys.readouterr().err
    assert project.kalbur("classify") == 2
    assert "jobs/train.py --task reviews" in capsys.readouterr().err
    assert project.tables() == {"runs", "quality_checks"}


def test_explore_writes_the_stop_words_and_stores_no_model(project, capsys):
    rows = reviews(140)
    project.write(pd.concat([rows, rows.head(1)]), name="labelled")
    assert project.kalbur("explore", "--stop-words", str(project.folder / "stop.txt")) == 0
    assert "duplicate" in capsys.readouterr().out
    assert "ve" in (project.folder / "stop.txt").read_text().splitlines()
    assert len(project.table("models")) == 1


def test_evaluate_judges_another_table_and_noisy_copies(project):
    rows = reviews(20, seed=9)
    project.write(rows.assign(duygu=rows.label.str.upper().mask(rows.id < 2, "nötr")), name="other")
    assert project.kalbur("evaluate", str(project.folder / "other.parquet"), "--label", "duygu", "--noise") == 0
    metrics = project.table("model_metrics").query("split.str.startswith('evaluate')")
    assert metrics[metrics.split.str.endswith("other.parquet")].accuracy.item() == 0.9
    assert len(metrics) > 3


def test_sql_knows_every_table_by_name(project, capsys):
    assert project.kalbur("sql", "select model, in_use from MODELS join runs using (run_id)") == 0
    assert capsys.readouterr().out.splitlines()[2].split() == ["linear", "true"]
    assert project.kalbur("sql", "select job, error from runs", "--json") == 0
    assert json.loads(capsys.readouterr().out) == {"job": "train", "error": None}
    assert project.kalbur("sql", "select * from modles") == 2
    assert "Did you mean 'models'?" in capsys.readouterr().err
    assert project.kalbur("sql", "selec 1") == 2


def test_tables_are_registered_in_the_named_schema(project, spark):
    config = project.folder / "kalbur.toml"
    config.write_text('schema = "analiz"\n' + config.read_text())
    project.write([(1, "harika")])
    project.night()
    config.write_text(config.read_text().replace("analiz", "yok.analiz"))
    assert project.kalbur("classify") == 2
    assert spark.table("analiz.reviews_classified").first().label == "olumlu"
    spark.sql("drop schema analiz cascade")
