"""The scoring UDF: each Python worker loads the model once, and those on one GPU share the network there."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

import pandas as pd
from pyspark import Accumulator, SparkFiles, TaskContext
from pyspark.sql import Column
from pyspark.sql.functions import pandas_udf

from kalbur.models.classifier import Classifier
from kalbur.models.estimator import SharedGpu
from kalbur.models.kinds import MODELS
from kalbur.models.manifest import read_manifest

PREDICTION = (
    "label string, confidence double, runner_up string, needs_review boolean, text string, device string, "
    "top_words array<string>"
)


def scoring_udf(
    model_id: str, local: bool, progress: Accumulator[int], top_words: int = 0
) -> Callable[[Column], Column]:
    """Raw text to a PREDICTION. The model must have been shipped under its id."""

    def score(batches: Iterator[pd.Series]) -> Iterator[pd.DataFrame]:
        for predictions in score_batches(Path(SparkFiles.get(model_id)), batches, local, top_words):
            progress.add(len(predictions))
            yield predictions

    # Nondeterministic keeps Spark from copying the call into each expression that reads one of its fields.
    return pandas_udf(score, PREDICTION).asNondeterministic()  # type: ignore[call-overload]


def score_batches(
    folder: Path, batches: Iterator[pd.Series], local: bool = True, top_words: int = 0
) -> Iterator[pd.DataFrame]:
    for texts in batches:
        classifier = _load(folder, _assigned_gpu(), local)
        predictions = classifier.predict(texts.tolist(), top_words=top_words)
        yield predictions.assign(device=classifier.estimator.device, top_words=predictions.get("top_words"))


def _assigned_gpu() -> int | None:
    context = TaskContext.get()
    gpus = context.resources().get("gpu") if context else None
    return int(gpus.addresses[0]) if gpus else None


def local_gpu(folder: Path) -> int | None:
    """One of this machine's GPUs, if the model can use one. Tasks take them in turn."""
    if not MODELS[read_manifest(folder)["model"]].neural:
        return None
    from kalbur.models.neural.device import find_gpu

    context = TaskContext.get()
    return find_gpu(context.partitionId() if context else 0)


@lru_cache(maxsize=1)
def _loaded(folder: Path) -> dict[int | None, Classifier]:
    """The last model, for each GPU that Spark has assigned to a task of this worker."""
    return {}


def _load(folder: Path, assigned: int | None, local: bool) -> Classifier:
    """Local mode assigns no resources, so there a GPU is looked for. On a cluster, none is taken unasked."""
    if assigned not in (loaded := _loaded(folder)):
        gpu = local_gpu(folder) if assigned is None and local else assigned
        loaded[assigned] = Classifier.load(folder, None if gpu is None else SharedGpu(gpu))
    return loaded[assigned]
