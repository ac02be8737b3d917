"""Brings a task's labelled table to the driver: masked, with one label to a row."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from expectations.rules import text_reason
from kalbur.config import Task, Training
from kalbur.data.labels import (
    Vote,
    apply_mapping,
    lookalikes,
    mask_labels,
    merges,
    placeholders,
    vote,
    without_placeholders,
)
from kalbur.data.mapping_file import read_mapping
from kalbur.text import clean, mask_identifiers
from pipelines import corrections
from pipelines.fitted import fingerprinter_of
from pipelines.forgotten import Forgotten
from pipelines.names import id_text, named
from pipelines.rows import as_utf8, is_text_column, joined_text
from pipelines.sampling import MAX_BYTES, Drawn, draw
from pipelines.sources import has_types, read_source, source_failures
from pipelines.warehouse import Warehouse

log = logging.getLogger(__name__)

MAX_UNLABELLED_ROWS = 500_000


@dataclass(frozen=True)
class Labelled:
    rows: pd.DataFrame  # the usable rows: `text`, `label`, `id`, `split` (as given, or null) and `fingerprints`
    rows_read: int
    without_text: int
    not_sampled: int
    vote: Vote

    @property
    def facts(self) -> dict[str, int]:
        """Its columns of `runs`."""
        return {"rows_read": self.rows_read, "rows_quarantined": self.rows_read - self.not_sampled - len(self.rows)}


def training_of(task: Task) -> Training:
    assert task.training, "tasks come from Config.select_trainable"
    return task.training


def mapping_of(task: Task) -> dict[str, str]:
    return read_mapping(file) if (file := training_of(task).label_mapping) else {}


def read_labelled(warehouse: Warehouse, folder: Path, name: str, task: Task, known: Collection[str] = ()) -> Labelled:
    """The task's labelled rows. `known` are the labels of a model that they will judge."""
    training, mapping, forgotten = training_of(task), mapping_of(task), Forgotten(warehouse, folder, name, task)
    needed = [*training.label, *filter(None, [training.split])]
    source, columns = _open(warehouse.spark, folder, task, training.source, needed, training.where, forgotten)
    votes = {f"vote_{number}": _as_text(source, label) for number, label in enumerate(training.label)}
    given = [value.alias(alias) for alias, value in (votes | {"split": _as_text(source, training.split)}).items()]
    no_labels = [] if has_types(training.source) else placeholders(training.real_labels)
    cells = [F.regexp_replace(alias, r"(?U)^\s+|\s+$", "") for alias in votes]
    label = F.coalesce(*(F.when(~F.upper(cell).isin(["", *no_labels]), cell) for cell in cells))
    placeholder = F.coalesce(*(F.when(F.upper(cell).isin(no_labels), cell) for cell in cells))
    with source_failures(training.source):
        drawn = draw(source.select(*columns, *given), training.max_rows, label, F.col("split"), placeholder)
    _tell_of_placeholders(name, drawn.placeholders)
    _tell_of_sample("labelled", drawn, training.max_rows, "max_rows")
    table = _cleaned(warehouse, task, drawn, forgotten)
    # A table has no order of its own; a fixed one makes training repeatable.
    with_text = table[table.text.str.strip() != ""].sort_values(["text", *votes, "split", "id"], ignore_index=True)
    ballots = without_placeholders(with_text[list(votes)], no_labels)
    verdict = vote(ballots)
    rows = (
        with_text[["text", "id", "split", "fingerprints"]]
        .assign(label=apply_mapping(mask_labels(verdict.labels, known), mapping))
        .dropna(subset="label", ignore_index=True)
    )
    _tell_of_spellings(name, merges(ballots, mapping), lookalikes(rows.label.unique()))
    read = drawn.read - (len(drawn.rows) - len(table))
    return Labelled(rows, read, drawn.without_text + len(table) - len(with_text), drawn.left_out, verdict)


def read_unlabelled(warehouse: Warehouse, folder: Path, name: str, task: Task) -> pd.DataFrame:
    """`text` and `id`, in a fixed order."""
    if (table := training_of(task).unlabelled) is None:
        return pd.DataFrame(columns=["text", "id"], dtype=object)
    forgotten = Forgotten(warehouse, folder, name, task)
    source, columns = _open(warehouse.spark, folder, task, table, [], None, forgotten)
    with source_failures(table):
        drawn = draw(source.select(*columns), MAX_UNLABELLED_ROWS)
    _tell_of_sample("unlabelled", drawn, MAX_UNLABELLED_ROWS, "the limit")
    return _cleaned(warehouse, task, drawn, forgotten).sort_values(["text", "id"])


def read_corrections(warehouse: Warehouse, name: str, task: Task) -> pd.DataFrame | None:
    """`id`, `text`, `fingerprints` and `label` of each corrected text, the oldest first; None if there are none."""
    if (applied := corrections.applied(warehouse, name)) is None:
        return None
    newest = F.max(F.struct(F.col("settled_at").cast("string").alias("at"), "label", "text")).alias("newest")
    texts = applied.groupBy(F.col("id").cast("string").alias("id"), "text_hash")
    drawn = draw(texts.agg(newest).select("id", "newest.*"), training_of(task).max_rows, F.col("label"))
    _tell_of_sample("corrected", drawn, training_of(task).max_rows, "max_rows")
    if drawn.rows.empty:
        return None
    rows = _cleaned(warehouse, task, drawn)  # what is stored is masked again only by the next night
    return rows.sort_values(["at", "label", "id"])


def _open(
    spark: SparkSession,
    folder: Path,
    task: Task,
    table: str,
    more: Sequence[str],
    where: str | None,
    forgotten: Forgotten,
) -> tuple[DataFrame, list[Column]]:
    """A table, and its `text` and `id`. An id that is a text column is not brought."""
    needed = list(dict.fromkeys([*task.text, *more]))
    optional = [task.id] if task.id and task.id not in needed else []
    source = read_source(spark, table, folder, needed, where, optional)
    if task.id and task.id in source.columns:
        source = forgotten.without_ids(source, task.id)
    row_id = task.id if task.id and not is_text_column(task, task.id) else None
    return source, [_usable_text(task), _as_text(source, row_id).alias("id")]


def _cleaned(warehouse: Warehouse, task: Task, drawn: Drawn, forgotten: Forgotten | None = None) -> pd.DataFrame:
    """The rows with their `text` masked and its `fingerprints`, less those that are forgotten."""
    raw = drawn.rows.text.tolist()
    texts = clean(raw, task.masking.rules)
    fingerprinter = fingerprinter_of(warehouse)
    fingerprints = fingerprinter.of(raw, texts)
    rows = drawn.rows.assign(
        text=pd.Series(texts, drawn.rows.index, dtype=object),
        fingerprints=pd.Series(fingerprints, drawn.rows.index, dtype=object),
    )
    return rows[~forgotten.has_texts(raw, texts, fingerprinter, fingerprints)] if forgotten else rows


def _tell_of_sample(kind: str, drawn: Drawn, max_rows: int, setting: str) -> None:
    if drawn.left_out:
        log.warning(
            f"using a sample of {len(drawn.rows):,} of the {drawn.usable:,} {kind} rows: the driver takes "
            f"{max_rows:,} rows ({setting}) and {MAX_BYTES >> 20} MB. Every run draws the same sample"
        )


def _tell_of_placeholders(name: str, counts: Mapping[str, int]) -> None:
    if counts:
        listed = ", ".join(f"{cell} ({count:,})" for cell, count in sorted(counts.items()))
        log.warning(
            f"{name}: {sum(counts.values()):,} rows have a placeholder, which is no label: {listed}. "
            "If one is a real label, list it in `real_labels` under [training]"
        )


def _tell_of_spellings(name: str, merged: Mapping[str, Mapping[str, int]], apart: Sequence[Sequence[str]]) -> None:
    for label, spellings in merged.items():
        listed = ", ".join(f"{mask_identifiers(spelling)!r} ({count:,})" for spelling, count in spellings.items())
        log.info("%s: the label %r takes in %s", name, mask_identifiers(label), listed)
    for labels in apart:
        listed = " and ".join(map(repr, labels))
        log.info(
            "%s: the labels %s stay apart, as they can be different words; `label_mapping` joins them", name, listed
        )


def _usable_text(task: Task) -> Column:
    text = joined_text(task.text)
    return F.when(text_reason(text).isNull(), as_utf8(text)).alias("text")


def _as_text(source: DataFrame, name: str | None) -> Column:
    """A column as strings. Whole numbers that a table holds as floats, to make room for NaN, lose their '.0'."""
    if name is None or name not in source.columns:
        return F.lit(None).cast("string")
    is_float = source.schema[name].dataType.typeName() in ("float", "double")
    return F.when(~F.isnan(named(name)), id_text(source, name)) if is_float else id_text(source, name)
