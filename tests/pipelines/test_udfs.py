import pandas as pd
from pyspark.sql import functions as F

from kalbur.data.fingerprints import Fingerprinter
from kalbur.models.classifier import Classifier
from pipelines import model_files
from pipelines.warehouse import Warehouse
from tests.made_up import reviews
from udfs import scoring
from udfs.text import cleaned


def test_a_model_gives_the_same_answer_in_spark_as_outside_it(spark, trained, tmp_path):
    warehouse, model_id = Warehouse(spark, str(tmp_path)), f"same-{trained.classifier.name}"
    model_files.store(warehouse, model_id, trained.classifier)
    model_files.ship(warehouse, model_id)
    (warehouse.root / model_files.FOLDER).delete()  # workers read only what was shipped
    rows, progress = reviews(30, seed=3)[["id", "text"]], spark.sparkContext.accumulator(0)
    scored = (
        spark.createDataFrame(rows)
        .coalesce(1)
        .select("id", scoring.scoring_udf(model_id, True, progress, Fingerprinter("secret"))("text").alias("p"))
    )
    inside = scored.select("id", "p.*").where("confidence > 0").toPandas().sort_values("id", ignore_index=True)
    outside = trained.classifier.predict(rows.text.tolist())
    pd.testing.assert_frame_equal(inside[outside.columns], outside, atol=0.01)
    assert progress.value == len(rows)  # the filter did not make Spark score twice


def test_a_worker_loads_its_model_once_on_the_gpu_that_spark_assigned(monkeypatch, tmp_path, train_small):
    class Context:
        def resources(self):
            return {"gpu": type("Resource", (), {"addresses": ["3"]})}

        def partitionId(self):
            return 0

    classifier, loads = train_small("linear", reviews(70)).classifier, []
    monkeypatch.setattr(scoring.TaskContext, "get", Context)
    monkeypatch.setattr(Classifier, "load", lambda folder, gpu: loads.append(gpu) or classifier)
    for _task in range(2):
        texts = iter([pd.Series(["harika"]), pd.Series(["berbat"])])
        batches = scoring.score_batches(tmp_path, texts, local=False, **scoring.task_placement())
        assert [batch.label[0] for batch in batches] == ["olumlu", "olumsuz"]
    assert loads == [3]


def test_the_cleaning_udf_keeps_nulls(spark):
    rows = spark.createDataFrame([("IŞIK İADE kisi@example.com",), (None,)], "text string")
    assert [row[0] for row in rows.select(cleaned(F.col("text"))).collect()] == ["IŞIK İADE [EPOSTA]", None]
