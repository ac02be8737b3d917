"""The core's cleaning as Spark columns. None is an iterator UDF, so that several can share one Python worker."""

from itertools import chain, islice

import pandas as pd
from pyspark.sql import Column
from pyspark.sql.functions import pandas_udf

from kalbur.data.fingerprints import Fingerprinter
from kalbur.text import BUILT_IN, Masking, clean

STORED_TEXT = "text string, text_fingerprints array<long>"


def cleaned(text: Column, masking: Masking = BUILT_IN) -> Column:
    """Repair a text, and mask its personal data."""

    def apply(texts: pd.Series) -> pd.Series:
        return _clean(texts, masking)

    return pandas_udf(apply, "string")(text)  # type: ignore[call-overload]


def each_cleaned(texts: Column, masking: Masking) -> Column:
    """Clean every text of an array that holds no null."""

    def apply(arrays: pd.Series) -> pd.Series:
        done = iter(clean(list(chain.from_iterable(arrays)), masking))
        return pd.Series([list(islice(done, len(array))) for array in arrays], dtype=object)

    return pandas_udf(apply, "array<string>").asNondeterministic()(texts)  # type: ignore[call-overload]


def stored_text(text: Column, masking: Masking, fingerprinter: Fingerprinter) -> Column:
    """Clean a text, and give it with its fingerprints, as a STORED_TEXT."""

    def apply(texts: pd.Series) -> pd.DataFrame:
        masked = _clean(texts, masking)
        return pd.DataFrame({"text": masked, "text_fingerprints": fingerprints_of(texts, masked, fingerprinter)})

    # Nondeterministic keeps Spark from copying the call into each expression that reads one of its fields.
    return pandas_udf(apply, STORED_TEXT).asNondeterministic()(text)  # type: ignore[call-overload]


def fingerprints_of(raw: pd.Series, masked: pd.Series, fingerprinter: Fingerprinter) -> pd.Series:
    """Make a batch's `text_fingerprints`."""
    return pd.Series(fingerprinter.to_store(raw.tolist(), masked.tolist()), dtype=object)


def _clean(texts: pd.Series, masking: Masking) -> pd.Series:
    return pd.Series(clean(texts.fillna("").tolist(), masking), dtype=object).where(texts.notna().to_numpy(), None)
