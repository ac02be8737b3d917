"""The commonest 1-, 2- and 3-grams. Spark NLP annotators that need no download find them, and the driver counts."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from kalbur.drift.words import MAX_CHARACTERS
from kalbur.text import STOP_WORDS, lower

NOT_A_WORD = r"(?:['’]\p{L}+)?[^\p{L}\p{N}_]+"  # the suffix after an apostrophe goes with the separator
COLUMNS = ["preparation", "label", "n", "term", "count", "rows", "rows_read"]


def top_terms(spark: SparkSession, rows: pd.DataFrame, top: int) -> pd.DataFrame:
    """From `preparation`, `label` and cleaned `text`: the `top` terms of each length, per label and for all labels."""
    lists = _terms_of(spark, [lower(text[:MAX_CHARACTERS]) for text in rows.text])
    terms = pc.list_flatten(lists).dictionary_encode()
    row, term = pc.list_parent_indices(lists).to_numpy(), terms.indices.to_numpy()
    tables, first_in_row = [], ~pd.Series(row * len(terms.dictionary) + term).duplicated().to_numpy()
    for grouped in (rows, rows.assign(label=None)):
        groups = grouped.groupby(["preparation", "label"], dropna=False)
        counts = _commonest(groups.ngroup().to_numpy()[row], term, first_in_row, terms.dictionary, top)
        tables.append(counts.join(groups.size().reset_index(name="rows_read").astype(object), on="group"))
    return pd.concat(tables, ignore_index=True)[COLUMNS]


def _commonest(
    group: np.ndarray, term: np.ndarray, first_in_row: np.ndarray, names: pa.Array, top: int
) -> pd.DataFrame:
    """Among terms that are as common as each other, the first in the alphabet are kept."""
    each = group * len(names) + term
    (pairs, count), (_, rows) = (np.unique(values, return_counts=True) for values in (each, each[first_in_row]))
    group, term = np.divmod(pairs, max(len(names), 1))
    found = pd.DataFrame({"group": group, "n": pc.count_substring(names, " ").to_numpy()[term] + 1, "count": count})
    found["rows"] = rows
    found = found[found.groupby(["group", "n"])["count"].rank(method="min", ascending=False) <= top]
    found = found.assign(term=pd.arrays.ArrowExtensionArray(names.take(term[found.index])))
    found = found.sort_values(["count", "term"], ascending=[False, True]).groupby(["group", "n"]).head(top)
    return found.astype({"term": object})


def _terms_of(spark: SparkSession, texts: list[str]) -> pa.Array:
    """Each text's list of terms. It takes one Spark job, with no shuffle and no Python worker."""
    from sparknlp.annotator import NGramGenerator, RegexTokenizer, StopWordsCleaner
    from sparknlp.base import DocumentAssembler

    document = DocumentAssembler().setInputCol("text").setOutputCol("document")
    tokens = RegexTokenizer().setInputCols("document").setOutputCol("tokens").setPattern(NOT_A_WORD)
    words = StopWordsCleaner().setInputCols("tokens").setOutputCol("words").setCaseSensitive(True)
    terms = NGramGenerator().setInputCols("words").setOutputCol("terms").setN(3).setEnableCumulative(True)
    frame = spark.createDataFrame(pd.DataFrame({"row": range(len(texts)), "text": texts}), "row long, text string")
    for annotator in (document, tokens, words.setStopWords(sorted(STOP_WORDS)), terms):
        frame = annotator.transform(frame)
    joined = F.when(F.size("terms") > 0, F.array_join("terms.result", "\t")).alias("terms")
    found: pd.DataFrame = frame.select("row", joined).toPandas()
    return pc.split_pattern(pa.array(found.sort_values("row").terms, pa.large_string()), "\t")
