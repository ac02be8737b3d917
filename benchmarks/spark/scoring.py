"""Scoring through Spark, from Parquet to a sink that keeps nothing. One warm session serves all contestants."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from pyspark import SparkFiles
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from benchmarks.contestants import Result
from benchmarks.data import SETS, pool, unseen
from benchmarks.measure import timed
from benchmarks.scikit_learn import fit_scikit_learn
from benchmarks.spark import peers
from benchmarks.spark.tables import distinct_texts, write_rows
from kalbur.data.fingerprints import Fingerprinter
from kalbur.models.candidate import Candidate
from kalbur.models.manifest import read_manifest
from kalbur.models.training import train_model
from pipelines.session import start_spark
from udfs.scoring import scoring_udf

LONG = 300  # characters


def linear(data: Path, rows: int = 400_000) -> pd.DataFrame:
    spark, movies = start_spark(), SETS["movies"].rows(data)
    texts = unseen(data, movies).tolist()
    train, test = movies[movies.split != "test"], movies[movies.split == "test"]
    with TemporaryDirectory() as scratch:
        train_model(Candidate.of("linear"), train).classifier.save(model := Path(scratch) / "linear")
        scorers = {
            "kalbur": _kalbur(spark, model),
            "scikit-learn in a pandas UDF": peers.scikit_learn(spark, fit_scikit_learn(train)),
            "MLlib": peers.mllib(spark, train),
        }
    labelled = spark.createDataFrame(test[["text", "label"]].rename(columns={"label": "truth"}))
    right = F.avg((F.col("label") == F.col("truth")).cast("int"))
    notes = {
        name: f"accuracy on movies {100 * score(labelled).agg(right).first()[0]:.1f}" for name, score in scorers.items()
    }
    inputs = {
        "short texts": (rows, distinct_texts([text for text in texts if len(text) < LONG], seed=4)),
        "long texts": (rows // 4, distinct_texts([text for text in texts if len(text) >= LONG], seed=4)),
    }
    return _race(spark, "linear through Spark", scorers, inputs, notes)


def transformer(data: Path, model: Path, rows: int = 1_200) -> pd.DataFrame:
    spark, max_tokens = start_spark(), read_manifest(model)["settings"]["max_tokens"]
    scorers = {
        "kalbur": _kalbur(spark, model),
        "pipeline in predict_batch_udf": peers.hugging_face(model / "weights", max_tokens),
    }
    texts = iter(pd.Series(pool(data)).sample(frac=1, random_state=5))
    return _race(spark, "transformer through Spark", scorers, {"the pool": (rows, texts)}, {})


def _kalbur(spark: SparkSession, model: Path) -> peers.Scorer:
    shutil.copytree(model, Path(SparkFiles.getRootDirectory()) / model.name)
    predict = scoring_udf(model.name, True, spark.sparkContext.accumulator(0), Fingerprinter("secret"))
    return lambda rows: (
        rows.withColumn("scored", predict(F.col("text"))).drop("text").select("*", "scored.*").drop("scored")
    )


def _race(
    spark: SparkSession,
    path: str,
    scorers: Mapping[str, peers.Scorer],
    inputs: Mapping[str, tuple[int, Iterator[str]]],
    notes: Mapping[str, str],
) -> pd.DataFrame:
    """Each contestant warms up on a tenth as many other rows. Each core gets a file."""
    results, cores = [], spark.sparkContext.defaultParallelism
    for described, (rows, texts) in inputs.items():
        with TemporaryDirectory() as scratch:
            for name, size in (("warm-up", rows // 10), ("timed", rows)):
                write_rows(Path(scratch) / name, texts, 0, size, -(-size // cores))
            warm_up, source = (spark.read.parquet(f"{scratch}/{name}") for name in ("warm-up", "timed"))
            for name, score in scorers.items():
                _drain(score(warm_up))
                results.append(
                    Result(path, described, name, rows, timed(_drain, score(source))[1], notes.get(name, ""))
                )
    return pd.DataFrame(results)


def _drain(rows: DataFrame) -> None:
    rows.write.format("noop").mode("overwrite").save()
