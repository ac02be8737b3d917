"""Removes rows, and what was counted or quoted from them, from a task's tables, their history and its reports."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from operator import or_

import pandas as pd
from markupsafe import Markup
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from kalbur.data.hidden_terms import COMMON_TERM, words_of
from pipelines.names import id_text
from pipelines.reports import FOLDER as REPORTS
from pipelines.schemas import SHARED
from pipelines.staging import Staging
from pipelines.warehouse import Warehouse

OWN_TABLES = ("corrections", "quarantine", "classified")
LABELLED_TABLES = [name for name, schema in SHARED.items() if "id" in schema.names]
# A labelled table may have no id column. Its rows are then known by their text.
TEXT_BY_ID = {"id": ("text", "parent_text"), "other_id": ("other_text",)}
ROWS_OF_TERM = {"terms": "rows", "rising_terms": "count"}
WORDS_QUOTED = 10


def tables_with_ids(warehouse: Warehouse, task: str) -> list[str]:
    """In the order in which they are erased."""
    return [table for table in (*LABELLED_TABLES, *(f"{task}_{kind}" for kind in OWN_TABLES)) if warehouse.has(table)]


def row_name(rows: DataFrame, alias: str = "") -> Column:
    """The id as text. A rejected row that has none goes by its `row_key`."""
    return F.coalesce(id_text(rows, "id", alias), *[F.col(f"{alias}row_key")] * ("row_key" in rows.columns))


def erase(warehouse: Warehouse, task: str, gone: pd.DataFrame, trained: bool) -> dict[str, int]:
    """How many rows each table lost. `gone` has each `key`, with its `text` or null. Hold the task's jobs' locks."""
    said, rows = gone.dropna(), warehouse.spark.createDataFrame(gone, "key string, text string")
    removed = {table: _erase_terms(warehouse, task, table, said) for table in ROWS_OF_TERM if warehouse.has(table)}
    tables = tables_with_ids(warehouse, task)
    labelled = {one: _delete(warehouse, one, rows, _is_labelled_row(task, one)) for one in tables if one in SHARED}
    _erase_reports(warehouse, task, said.text, in_training=trained or any(labelled.values()))
    Staging(warehouse, task).changes.delete()
    for table in (table for table in tables if table not in SHARED):
        same = row_name(warehouse.read(table), "old.") == F.col("new.key")
        removed[table] = _delete(warehouse, table, rows.select("key").distinct(), same)
    return removed | labelled


def _erase_terms(warehouse: Warehouse, task: str, table: str, said: pd.DataFrame) -> int:
    """Every rare term goes, whoever's it is: a row's earlier texts, and their lemmas, can no longer be told."""
    rows_with: dict[str, set[str]] = defaultdict(set)
    for key, text in zip(said.key, said.text, strict=True):
        for word in words_of(text):
            rows_with[word].add(key)
    stored = warehouse.read(table).where(F.col("task") == task)
    terms: pd.DataFrame = stored.select("term").distinct().toPandas()
    terms["theirs"] = [len(set.intersection(*(rows_with[word] for word in words_of(t) or [""]))) for t in terms.term]
    rare = F.col(f"old.{ROWS_OF_TERM[table]}") - F.col("new.theirs") < COMMON_TERM
    same = (F.col("old.task") == task) & (F.col("old.term") == F.col("new.term"))
    return _delete(warehouse, table, warehouse.spark.createDataFrame(terms, "term string, theirs long"), same & rare)


def _erase_reports(warehouse: Warehouse, task: str, texts: Iterable[str], in_training: bool) -> None:
    """A night's report can be built again. A training's cannot, so it goes only if it may show one of the rows."""
    folder, starts = warehouse.root / REPORTS / task, {" ".join(words_of(text)[:WORDS_QUOTED]) for text in texts} - {""}
    for name in folder.children():
        if in_training or not name.startswith("train-") or _quotes((folder / name).read_text(), starts):
            (folder / name).delete()


def _quotes(html: str, starts: set[str]) -> bool:
    page = " ".join(words_of(Markup(html.replace("<", " <")).striptags()))
    return any(f" {start} " in page for start in starts)


def _is_labelled_row(task: str, table: str) -> Column:
    names, matches = SHARED[table].names, []
    for name in (name for name in TEXT_BY_ID if name in names):
        matches.append(F.col(f"old.{name}") == F.col("new.key"))
        matches += [F.col(f"old.{text}") == F.col("new.text") for text in TEXT_BY_ID[name] if text in names]
    return (F.col("old.task") == task) & reduce(or_, matches)


def _delete(warehouse: Warehouse, table: str, gone: DataFrame, matches: Column) -> int:
    """By MERGE, since Delta copies a DELETE's condition, ids and all, into its log."""
    with warehouse.lock(table):
        count = warehouse.read(table).alias("old").join(F.broadcast(gone).alias("new"), matches, "left_semi").count()
        if count:
            warehouse.delta(table).alias("old").merge(gone.alias("new"), matches).whenMatchedDelete().execute()
        warehouse.purge_history(table)  # even with no match: an earlier version may have held the row
    return count
