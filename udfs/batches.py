"""What the scoring UDF does in a Python worker, without Spark.

Each worker loads the model once, and those on one GPU share the network there.
"""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import pandas as pd

from kalbur.models.classifier import Classifier
from kalbur.models.estimator import SharedGpu
from kalbur.models.kinds import MODELS
from kalbur.models.manifest import read_manifest
from kalbur.text import Masking


def score_batches(
    folder: Path,
    batches: Iterator[pd.Series],
    local: bool = True,
    top_words: int = 0,
    masking: Masking | None = None,
    *,
    assigned_gpu: int | None = None,
    partition: int = 0,
) -> Iterator[pd.DataFrame]:
    """Predict each batch of raw texts with the model in the folder.

    `masking` is for the text that is returned. `assigned_gpu` and `partition` are those of Spark's task.
    """
    for texts in batches:
        classifier = _load(folder, assigned_gpu, local, partition)
        if masking is not None:
            classifier.masking = masking
        predictions = classifier.predict(texts.tolist(), top_words=top_words)
        yield predictions.assign(device=classifier.estimator.device, top_words=predictions.get("top_words"))


def local_gpu(folder: Path, partition: int = 0) -> int | None:
    """Choose one of this machine's GPUs, if the model can use one. Partitions take them in turn."""
    if not MODELS[read_manifest(folder)["model"]].neural:
        return None
    from kalbur.models.neural.device import find_gpu

    return find_gpu(partition)


@lru_cache(maxsize=1)
def _loaded(folder: Path) -> dict[int | None, Classifier]:
    """The last model, for each GPU that Spark has assigned to a task of this worker."""
    return {}


def _load(folder: Path, assigned: int | None, local: bool, partition: int) -> Classifier:
    """Load the model, once. Local mode assigns no GPU, so one is looked for. On a cluster, none is taken unasked."""
    loaded = _loaded(folder)
    if assigned not in loaded:
        gpu = local_gpu(folder, partition) if assigned is None and local else assigned
        loaded[assigned] = Classifier.load(folder, None if gpu is None else SharedGpu(gpu))
    return loaded[assigned]
