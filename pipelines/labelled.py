"""Brings a task's labelled table to the driver: masked, with one label to a row."""

import logging
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from expectations.rules import text_reason
from kalbur.config import Task, Training
from kalbur.data.labels import Vote, apply_mapping, read_mapping, vote
from kalbur.errors import InputError
from kalbur.text import clean, mask
from pipelines.names import named
from pipelines.rows import is_text_column, joined_text
from pipelines.sources import read_source
from pipelines.terms import sample

log = logging.getLogger(__name__)

MAX_LABELLED_ROWS = 2_000_000
MAX_UNLABELLED_ROWS = 500_000


@dataclass(frozen=True)
class Labelled:
    rows: pd.DataFrame  # the usable rows: `text`, `label`, `id` and `split` (as given, or null)
    rows_read: int
    without_text: int
    vote: Vote


def training_of(task: Task) -> Training:
    assert task.training, "tasks come from Config.select_trainable"
    return task.training


def read_labelled(spark: SparkSession, folder: Path, task: Task) -> Labelled:
    training = training_of(task)
    mapping = read_mapping(training.label_mapping) if training.label_mapping else {}
    needed = list(dict.fromkeys([*task.text, *training.label, *filter(None, [training.split])]))
    ids = [task.id] if task.id and not is_text_column(task, task.id) else []
    source = read_source(spark, training.source, folder, needed, training.where, [n for n in ids if n not in needed])
    votes = [f"vote_{number}" for number in range(len(training.label))]
    columns = [
        _usable_text(task),
        *(_as_text(source, name).alias(alias) for name, alias in zip(training.label, votes, strict=True)),
        _as_text(source, training.split).alias("split"),
        _as_text(source, next(iter(ids), None)).alias("id"),
    ]
    table: pd.DataFrame = source.select(*columns).limit(MAX_LABELLED_ROWS + 1).toPandas()
    if len(table) > MAX_LABELLED_ROWS:
        raise InputError(f"Training takes {MAX_LABELLED_ROWS:,} rows at most. Narrow the table with `where`.")
    table["text"] = clean(table.text.fillna("").tolist())
    with_text = table[table.text.str.strip() != ""] if len(table) else table
    # A table has no order of its own; a fixed one makes training repeatable.
    with_text = with_text.sort_values(["text", *votes, "split", "id"], ignore_index=True)
    verdict = vote(with_text[votes].map(mask, na_action="ignore"))
    rows = (
        with_text[["text", "id", "split"]]
        .assign(label=apply_mapping(verdict.labels, mapping))
        .dropna(subset="label", ignore_index=True)
    )
    return Labelled(rows, len(table), len(table) - len(with_text), verdict)


def read_unlabelled(spark: SparkSession, folder: Path, task: Task) -> list[str]:
    if (source := training_of(task).unlabelled) is None:
        return []
    texts = read_source(spark, source, folder, task.text).select(_usable_text(task)).dropna()
    if (total := texts.count()) > MAX_UNLABELLED_ROWS:
        log.info(f"using a sample of {MAX_UNLABELLED_ROWS:,} of the {total:,} unlabelled rows")
    return sorted(clean([row.text for row in sample(texts, total, MAX_UNLABELLED_ROWS).collect()]))


def _usable_text(task: Task) -> Column:
    text = joined_text(task.text)
    return F.when(text_reason(text).isNull(), text).alias("text")


def _as_text(source: DataFrame, name: str | None) -> Column:
    """A column as strings. Whole numbers that a table holds as floats, to make room for NaN, lose their '.0'."""
    if name is None or name not in source.columns:
        return F.lit(None).cast("string")
    value = named(name)
    if source.schema[name].dataType.typeName() in ("float", "double"):
        return F.when(~F.isnan(value), F.regexp_replace(value.cast("string"), r"\.0$", ""))
    return value.cast("string")
