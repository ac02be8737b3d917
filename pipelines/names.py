"""Columns by any name, safe inside Spark SQL."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def named(name: str) -> Column:
    """The column of exactly this name, dots and spaces included."""
    return F.col(quoted(name))


def id_text(frame: DataFrame, name: str, alias: str = "") -> Column:
    """An id as text, the same even if one null has made pandas write 7 as 7.0, or a database as 7.00."""
    value = F.col(f"{alias}{quoted(name)}")
    if frame.select(named(name)).dtypes[0][1].startswith(("float", "double", "decimal")):
        return F.when(value == F.floor(value), F.floor(value).cast("string")).otherwise(value.cast("string"))
    return value.cast("string")
