"""Any name, safe inside Spark SQL."""

from pyspark.sql import Column
from pyspark.sql import functions as F


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def named(name: str) -> Column:
    """The column of exactly this name, dots and spaces included."""
    return F.col(quoted(name))
