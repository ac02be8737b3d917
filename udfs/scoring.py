"""The scoring UDF."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from pyspark import Accumulator, SparkFiles, TaskContext
from pyspark.sql import Column
from pyspark.sql.functions import pandas_udf

from kalbur.data.fingerprints import Fingerprinter
from kalbur.text import Masking
from udfs.batches import score_batches
from udfs.text import STORED_TEXT, fingerprints_of

PREDICTION = (
    "label string, confidence double, runner_up string, needs_review boolean, review_reason string, "
    f"{STORED_TEXT}, device string, top_words array<string>"
)


def scoring_udf(
    model_id: str,
    local: bool,
    progress: Accumulator[int],
    fingerprinter: Fingerprinter,
    top_words: int = 0,
    masking: Masking | None = None,
) -> Callable[[Column], Column]:
    """Raw text to a PREDICTION. The model must have been shipped under its id. `masking` defaults to the model's."""

    def score(batches: Iterator[pd.Series]) -> Iterator[pd.DataFrame]:
        folder = Path(SparkFiles.get(model_id))
        for texts in batches:
            [answers] = score_batches(folder, iter([texts]), local, top_words, masking, **task_placement())
            progress.add(len(answers))
            yield answers.assign(text_fingerprints=fingerprints_of(texts, answers.text, fingerprinter))

    # Nondeterministic keeps Spark from copying the call into each expression that reads one of its fields.
    return pandas_udf(score, PREDICTION).asNondeterministic()  # type: ignore[call-overload]


def task_placement() -> dict[str, Any]:
    """Give the running task's GPU and partition, as arguments for `score_batches`."""
    context = TaskContext.get()
    assert context
    gpus = context.resources().get("gpu")
    return {"assigned_gpu": int(gpus.addresses[0]) if gpus else None, "partition": context.partitionId()}
