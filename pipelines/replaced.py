"""Tells an unrelated source whose ids overlap from the task's own source after edits. The path plays no part."""

from pathlib import Path

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StringType

from expectations import gate
from kalbur.config import Task
from kalbur.data.similar_texts import Likeness
from kalbur.text import clean
from pipelines.names import id_text, named
from pipelines.plan import Counts
from pipelines.rows import as_utf8, is_text_column
from pipelines.sources import read_whole
from pipelines.sources.columns import find

MIN_ROWS = 20  # with fewer texts that are new, a night of edits cannot be told from another source
SAMPLE_ROWS = 300
READ_CHARACTERS = 10_000


def check_replaced(folder: Path, task: Task, plan: DataFrame, counts: Counts, published: DataFrame) -> list[gate.Check]:
    """Estimate the share of tonight's published ids whose text is not even similar to the stored one.

    Most nights edit too few rows to fail whatever their texts are, and read nothing for it.
    """
    if task.when or not task.id or is_text_column(task, task.id):
        return []
    if counts.edited < MIN_ROWS or counts.edited <= task.gate.max_replaced * counts.published:
        return []
    pairs = _sample(plan, published)
    likeness = Likeness(pairs.stored.tolist())
    unlike = pairs[~pd.Series(likeness.are_similar(pairs.stored, clean(pairs.new.tolist())))]
    scale = counts.edited / len(pairs)
    if len(unlike) * scale > task.gate.max_replaced * counts.published:
        unlike = unlike[~_in_another_column(folder, task, unlike, plan, likeness)]
    if len(unlike) * scale < MIN_ROWS:
        return []
    return gate.replaced_suite(task.gate, share=len(unlike) * scale / counts.published)


def _sample(plan: DataFrame, published: DataFrame) -> pd.DataFrame:
    """Some edited rows' `key`, `stored` text and `new` text. Every run draws the same."""
    edited = plan.where("edited").select("id", F.col("text").substr(1, READ_CHARACTERS).alias("new"))
    drawn = edited.orderBy(F.xxhash64("id")).limit(SAMPLE_ROWS)
    stored = published.select("id", F.coalesce(F.col("text").substr(1, READ_CHARACTERS), F.lit("")).alias("stored"))
    pairs: pd.DataFrame = (
        stored.join(F.broadcast(drawn), "id")
        .select(F.col("id").cast("string").alias("key"), "stored", "new")
        .toPandas()
    )
    return pairs


def _in_another_column(
    folder: Path, task: Task, unlike: pd.DataFrame, plan: DataFrame, likeness: Likeness
) -> pd.Series:
    """Whether each stored text is still somewhere in its source row, as it is after a change of the `text` setting."""
    source = read_whole(plan.sparkSession, task.source, folder, task.text, task.where)
    columns = [
        named(field.name).substr(1, READ_CHARACTERS) for field in source.schema if field.dataType == StringType()
    ]
    key = id_text(source, str(find(str(task.id), source.columns)))
    rows = source.select(key.alias("key"), as_utf8(F.concat_ws("\n", *columns)).alias("texts"))
    found: pd.DataFrame = rows.where(F.col("key").isin(unlike.key.tolist())).dropDuplicates(["key"]).toPandas()
    texts = dict(zip(found.key, clean(found.texts.tolist()), strict=True))
    pairs = zip(unlike.key, unlike.stored, strict=True)
    return pd.Series(
        [likeness.is_within(stored, texts.get(key, "")) for key, stored in pairs], unlike.index, dtype=bool
    )
