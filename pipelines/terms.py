"""The commonest 1-, 2- and 3-grams, by Spark NLP annotators that need no download."""

from pyspark.ml import PipelineModel
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from sparknlp.annotator import NGramGenerator, RegexTokenizer, StopWordsCleaner
from sparknlp.base import DocumentAssembler

from kalbur.text import STOP_WORDS
from udfs.text import lowered

NOT_A_WORD = r"(?:['’]\p{L}+)?[^\p{L}\p{N}_]+"  # the suffix after an apostrophe goes with the separator
MAX_CHARACTERS = 2_000


def sample(rows: DataFrame, total: int, cap: int) -> DataFrame:
    """At most `cap` rows, drawn evenly from all `total`."""
    return rows if total <= cap else rows.sample(min(1.0, 1.1 * cap / total), seed=0).limit(cap)


def count_terms(rows: DataFrame, top: int) -> DataFrame:
    """From `preparation`, `label` and cleaned `text`: the `top` terms of each length, per label and for all labels."""
    text = lowered(F.col("text").substr(1, MAX_CHARACTERS)).alias("text")
    spread = rows.repartition(rows.sparkSession.sparkContext.defaultParallelism)
    annotated = _annotators().transform(spread.select("preparation", "label", text))
    # Each row adds one null term, which counts the rows in the same pass.
    terms = annotated.select("preparation", "label", F.explode(F.array_append("terms.result", None)).alias("term"))
    per_label = terms.groupBy("preparation", "label", "term").count()
    both = per_label.withColumn("label", F.explode(F.array("label", F.lit(None))))
    counts = both.groupBy("preparation", "label", "term").agg(F.sum("count").alias("count"))
    group = Window.partitionBy("preparation", "label")
    counts = counts.withColumns(
        {
            "rows_read": F.max(F.when(F.col("term").isNull(), F.col("count"))).over(group),
            "n": F.size(F.split("term", " ")),
        }
    )
    place = F.row_number().over(Window.partitionBy("preparation", "label", "n").orderBy(F.desc("count"), "term"))
    return counts.where(F.col("term").isNotNull()).withColumn("place", place).where(F.col("place") <= top).drop("place")


def _annotators() -> PipelineModel:
    document = DocumentAssembler().setInputCol("text").setOutputCol("document")
    tokens = RegexTokenizer().setInputCols("document").setOutputCol("tokens").setPattern(NOT_A_WORD)
    words = StopWordsCleaner().setInputCols("tokens").setOutputCol("words").setCaseSensitive(True)
    terms = NGramGenerator().setInputCols("words").setOutputCol("terms").setN(3).setEnableCumulative(True)
    return PipelineModel([document, tokens, words.setStopWords(sorted(STOP_WORDS)), terms])
