"""Masks again what a task has stored, once its masking has changed. Each step is safe to repeat."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce

import pandas as pd
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import NumericType

from kalbur.data.fingerprints import Fingerprinter
from kalbur.data.hidden_terms import HiddenWords, count_words, words_of
from kalbur.explain.top_words import EDGE_MARKS
from kalbur.reports.remasking import remasked_report
from kalbur.text import Masking
from pipelines import corrections, kept, registry
from pipelines.drift import NIGHTS
from pipelines.erasing import ROWS_OF_TERM
from pipelines.names import named
from pipelines.reports import FOLDER as REPORTS
from pipelines.rows import kept_in
from pipelines.schemas import SHARED
from pipelines.warehouse import Warehouse
from udfs.text import stored_text

log = logging.getLogger(__name__)

# The columns that hold users' words, in tables other than the classified one.
SHARED_TEXTS = {
    "test_rows": ["text"],
    "data_audit": ["text", "other_text"],
    "augmented_rows": ["text", "parent_text"],
    "runs": ["error"],
}


def still_shown(top_words: Column, text: Column) -> Column:
    """Keep those of a row's top words that its newly masked text still has."""
    chunks = F.split(text, r"(?U)\s+")
    words = F.concat(chunks, F.transform(chunks, lambda chunk: F.btrim(chunk, F.lit(EDGE_MARKS))))
    return F.array_intersect(top_words, words)


def joined_fingerprints(earlier: Column, new: Column) -> Column:
    """Join two arrays of fingerprints, either of which may be null."""
    return F.coalesce(F.array_union(earlier, new), earlier, new)


@dataclass(frozen=True)
class Remasking:
    """The caller holds the task's classify lock."""

    warehouse: Warehouse
    task: str
    masking: Masking
    fingerprinter: Fingerprinter

    def mask_classified(self, decisions: kept.Decisions) -> None:
        """Rewrite the classified table in one commit, also the columns that have left `keep`."""
        table = f"{self.task}_classified"
        stored = self.warehouse.read(table)
        names = kept_in(stored)
        rows = stored.withColumn("kalbur:new", stored_text(F.col("text"), self.masking, self.fingerprinter))
        text = F.col("`kalbur:new`.text")
        rows = rows.withColumns(
            {
                "text": text,
                "text_fingerprints": joined_fingerprints(
                    F.col("text_fingerprints"), F.col("`kalbur:new`.text_fingerprints")
                ),
                "top_words": F.when(text == F.col("text"), F.col("top_words")).otherwise(
                    still_shown(F.col("top_words"), text)
                ),
                "review_reason": F.coalesce("review_reason", self._format_1_reason()),
            }
        )
        for name in names:
            if kept.is_whole(decisions.get(name.lower())) and isinstance(stored.schema[name].dataType, NumericType):
                rows = rows.withColumn(name, named(name).cast("string"))
        rows = kept.masked(rows, names, decisions, self.masking)
        commented = [named(field.name).alias(field.name, metadata=field.metadata) for field in stored.schema]
        self.warehouse.overwrite(table, rows.select(*commented))

    def mask_other_tables(self) -> None:
        """Mask the texts in quarantine, in corrections and in training's tables."""
        self._mask_column(f"{self.task}_quarantine", "text")
        table = corrections.table_of(self.task)
        self._mask_column(table, "text")
        self._mask_refused(table)
        for table, columns in SHARED_TEXTS.items():
            for column in columns:
                self._mask_column(table, column)

    def mask_terms_and_reports(self) -> None:
        """Remove the terms that may be personal, and mask the reports. It reads the old texts, so comes first."""
        root = self.warehouse.root
        terms = {table: self._own_rows(table) for table in ROWS_OF_TERM if self.warehouse.has(table)}
        distinct = {
            table: [row.term for row in rows.select("term").distinct().collect()] for table, rows in terms.items()
        }
        hidden = self._hidden_words({word for found in distinct.values() for term in found for word in words_of(term)})
        for name in (root / REPORTS / self.task).children():
            file = root / REPORTS / self.task / name
            if name.startswith("train-"):
                file.write_text(remasked_report(file.read_text(), hidden))
            else:
                file.delete()  # a night's report is built again when it is asked for
        for table, found in distinct.items():
            self._remove_terms(table, found, hidden)
        (root / NIGHTS / self.task).delete()

    def _format_1_reason(self) -> Column:
        """Format 1 stored no reason. It had two: a confidence below the model's threshold, or no known word."""
        thresholds = [
            F.lit(value)
            for model in registry.listed(self.warehouse, self.task)
            for value in (model.model_id, model.threshold)
        ]
        is_unsure = F.col("confidence") < F.create_map(*thresholds)[F.col("model_id")]
        return F.when(F.col("needs_review"), F.when(is_unsure, "unsure").otherwise("unknown_text"))

    def _own_rows(self, table: str) -> DataFrame:
        rows = self.warehouse.read(table)
        return rows.where(F.col("task") == self.task) if table in SHARED else rows

    def _is_own(self, table: str) -> Column:
        return F.col("old.task") == self.task if table in SHARED else F.lit(True)

    def _mask_column(self, table: str, column: str) -> None:
        """By MERGE, since Delta copies an UPDATE's values into its log, and others may write to these tables."""
        if not self.warehouse.version(table):  # version 0 is the empty table
            return
        with self.warehouse.lock(table):
            if table in SHARED:
                self.warehouse.add_columns(table, SHARED[table])
            rows = self._own_rows(table)
            changed = self._changed(rows, column)
            if changed.isEmpty():
                return
            values: dict = {column: F.col("new.text")}
            if "text_fingerprints" in rows.columns:
                values["text_fingerprints"] = joined_fingerprints(
                    F.col("old.text_fingerprints"), F.col("new.text_fingerprints")
                )
            same = self._is_own(table) & (F.col(f"old.{column}") == F.col("new.before"))
            merge = self.warehouse.delta(table).alias("old").merge(changed.alias("new"), same)
            merge.whenMatchedUpdate(set=values).execute()

    def _changed(self, rows: DataFrame, column: str) -> DataFrame:
        """Each distinct value that masking changes: `before`, `text` and `text_fingerprints`."""
        texts = rows.select(F.col(column).alias("before")).distinct()
        masked = texts.select("before", stored_text(F.col("before"), self.masking, self.fingerprinter).alias("after"))
        return masked.select("before", "after.*").where(F.col("text") != F.col("before"))

    def _mask_refused(self, table: str) -> None:
        """A refused label is free text. Its two columns change in one commit, or the correction would wait again."""
        if not self.warehouse.version(table):
            return
        with self.warehouse.lock(table):
            refused = self.warehouse.read(table).where("status = 'refused' and label = settled_label")
            changed = self._changed(refused, "label")
            if changed.isEmpty():
                return
            same = F.expr("old.status = 'refused' and old.label = new.before and old.settled_label = new.before")
            values: dict = dict.fromkeys(["label", "settled_label"], "new.text")
            values["reason"] = "if(startswith(old.reason, 'There is no label'), 'There is no such label.', old.reason)"
            merge = self.warehouse.delta(table).alias("old").merge(changed.alias("new"), same)
            merge.whenMatchedUpdate(set=values).execute()

    def _hidden_words(self, vocabulary: set[str]) -> HiddenWords:
        """Count, for each of these words, the stored texts in which the new masking hides it or leaves it."""
        if not vocabulary:
            return HiddenWords(self.masking, Counter(), Counter())
        tables = filter(self.warehouse.has, [f"{self.task}_classified", "test_rows", "data_audit"])
        texts = reduce(DataFrame.union, [self._own_rows(table).select("text") for table in tables]).dropna()
        counter = partial(_count_batches, vocabulary, self.masking)
        counts = texts.mapInPandas(counter, "word string, hidden long, shown long")
        totals = counts.groupBy("word").sum("hidden", "shown").collect()
        hidden = Counter({word: count for word, count, _ in totals})
        shown = Counter({word: count for word, _, count in totals})
        return HiddenWords(self.masking, hidden, shown)

    def _remove_terms(self, table: str, terms: list[str], hidden: HiddenWords) -> None:
        fewest = pd.DataFrame({"term": terms, "fewest": [hidden.fewest_rows(term) for term in terms]})
        if (suspect := fewest[fewest.fewest > 0]).empty:
            return
        rows = self.warehouse.spark.createDataFrame(suspect, "term string, fewest double")
        same = self._is_own(table) & F.expr(f"old.term = new.term and old.{ROWS_OF_TERM[table]} < new.fewest")
        with self.warehouse.lock(table):
            self.warehouse.delta(table).alias("old").merge(rows.alias("new"), same).whenMatchedDelete().execute()


def _count_batches(vocabulary: set[str], masking: Masking, batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for batch in batches:
        found = count_words(batch.text.tolist(), vocabulary, masking)
        rows = [(word, found.hidden[word], found.shown[word]) for word in {*found.hidden, *found.shown}]
        yield pd.DataFrame(rows, columns=["word", "hidden", "shown"])
