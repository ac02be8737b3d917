"""Fine-tuning and GPU scoring across real processes."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from kalbur.errors import InputError
from kalbur.models.candidate import Candidate, Options
from kalbur.models.training import train_model
from pipelines.contest import Failure, Fit
from tests.made_up import reviews, tiny_backbone
from tests.small_neural import SETTINGS

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]

ON_A_CLUSTER = """
import json, os, pickle, sys
from pathlib import Path
from pyspark.sql import SparkSession
from pyspark.sql.functions import pandas_udf, PandasUDFType
from pipelines.contest import Fit
from udfs.batches import score_batches
from udfs.scoring import task_placement

folder = Path(sys.argv[1])
spark = SparkSession.builder.master("local-cluster[1,4,1024]").config(map=json.loads(sys.argv[2])).getOrCreate()

@pandas_udf("label string, device string, worker int", PandasUDFType.SCALAR_ITER)
def score(batches):
    from kalbur.models.neural import sharing
    sharing.SERVER = "tests.fake_gpu"
    frames = score_batches(folder / "model", batches, local=False, **task_placement())
    return (frame[["label", "device"]].assign(worker=os.getpid()) for frame in frames)

if (folder / "model").exists():
    texts = spark.range(80, numPartitions=8).selectExpr("if(id % 2 = 0, 'harika güzel süper', 'berbat kötü bozuk') t")
    result = texts.select(score("t").alias("p")).select("p.*").toPandas()
else:
    fit, rows, options = pickle.loads((folder / "fit").read_bytes())
    result = fit.attempt(rows, options)
    left = spark.sparkContext.parallelize(range(8), 8).map(lambda _: "MASTER_ADDR" in os.environ).collect()
    assert not any(left), "the workers keep the distributor's environment"
(folder / "result").write_bytes(pickle.dumps(result))
spark.stop()
"""


def on_a_cluster(folder, settings):
    environment = {"PYTHONPATH": str(ROOT), "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    command = [sys.executable, "-c", ON_A_CLUSTER, folder, json.dumps(settings)]
    subprocess.run(command, env=os.environ | environment, cwd=folder, check=True, timeout=900)
    return pickle.loads((folder / "result").read_bytes())


@pytest.fixture(autouse=True)
def on_loopback(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")


@pytest.mark.parametrize("where", ["local", "cluster"])
def test_two_processes_learn_what_one_does(where, request, tmp_path):
    backbone = tiny_backbone(tmp_path / "backbone", hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    rows = reviews(115)  # 81 train rows: the last batch has one, so one process has none
    settings = SETTINGS["transformer"] | {"backbone": backbone, "checkpoints": tmp_path / "state"}
    fit = Fit(Candidate.of("transformer", **settings, processes=2), train_model)
    if where == "local":
        request.getfixturevalue("spark")
        together = fit.attempt(rows, Options())
    else:
        (tmp_path / "fit").write_bytes(pickle.dumps((fit, rows, Options())))
        together = on_a_cluster(tmp_path, {})
    assert not isinstance(together, Failure), together
    alone, texts = train_model(Candidate.of("transformer", **settings), rows), rows.text.tolist()
    assert rows.split.eq("train").sum() % settings["batch_size"] == 1
    assert together.validation_accuracy == alone.validation_accuracy > 0.9
    tolerance = 0.2 if "16" in alone.classifier.estimator.device else 1e-3
    np.testing.assert_allclose(
        together.classifier.scores(texts).logits, alone.classifier.scores(texts).logits, atol=tolerance
    )


def test_an_error_in_the_processes_keeps_its_message(spark, tmp_path):
    candidate = Candidate.of("transformer", backbone=str(tmp_path), processes=2)
    failure = Fit(candidate, train_model).attempt(reviews(30), Options())
    assert isinstance(failure.error, InputError)
    assert "Cannot load the model" in str(failure.error)


def test_four_workers_on_two_declared_gpus_share_one_copy_on_each(train_small, tmp_path):
    train_small("transformer", reviews(140)).classifier.save(tmp_path / "model")
    discovery = tmp_path / "gpus.sh"
    discovery.write_text("""#!/bin/sh\necho '{"name": "gpu", "addresses": ["0", "1"]}'\n""")
    discovery.chmod(0o700)
    resources = {
        "spark.worker.resource.gpu.amount": "2",
        "spark.worker.resource.gpu.discoveryScript": str(discovery),
        "spark.executor.resource.gpu.amount": "2",
        "spark.task.resource.gpu.amount": "0.5",
    }
    scored = on_a_cluster(tmp_path, resources)
    assert scored.label.tolist() == ["olumlu", "olumsuz"] * 40
    assert scored.worker.nunique() >= 4
    assert sorted(device[:6] for device in set(scored.device)) == ["cuda:0", "cuda:1"]  # a name holds its process id
