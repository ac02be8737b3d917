"""The core's text functions as Spark columns."""

from collections.abc import Callable, Iterator, Sequence

import pandas as pd
from pyspark.sql import Column
from pyspark.sql.functions import pandas_udf

from kalbur.text import clean, lower


def cleaned(text: Column) -> Column:
    """Repaired, with personal data masked."""
    return _mapped(clean, text)


def lowered(text: Column) -> Column:
    """Spark's own `lower` and Spark NLP's both get İ and I wrong."""
    return _mapped(lambda texts: [lower(text) for text in texts], text)


def _mapped(function: Callable[[Sequence[str]], list[str]], text: Column) -> Column:
    def apply(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        for texts in batches:
            yield pd.Series(function(texts.fillna("").tolist()), dtype=object).where(texts.notna().to_numpy(), None)

    return pandas_udf(apply, "string")(text)  # type: ignore[call-overload]
