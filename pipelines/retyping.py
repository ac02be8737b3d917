"""A source's column types drift from night to night: one null makes pandas write whole numbers as floats."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, NumericType, StringType

from kalbur.config import Task
from pipelines.names import named
from pipelines.rows import is_text_column, kept_names, stored_type


def with_stored_types(source: DataFrame, task: Task, classified: DataFrame) -> DataFrame:
    """Cast the id and kept columns to the types that the table has, wherever no value changes by it."""
    stored = {field.name.lower(): field.dataType for field in classified.schema}
    for name, output in (kept_names(task) | ({task.id: "id"} if task.id else {})).items():
        now = source.schema[name].dataType
        before = stored.get(output.lower(), stored_type(now))
        drifted = before.simpleString() != stored_type(now).simpleString() and not is_text_column(task, name)
        if drifted and is_empty(source, name):
            source = source.withColumn(name, F.lit(None).cast(before))
        elif drifted and not is_empty(classified, output) and _survives(source, name, before):
            source = source.withColumn(name, F.when(named(name).cast("string") != "NaN", named(name).cast(before)))
    return source


def is_empty(frame: DataFrame, name: str) -> bool:
    return frame.where(named(name).isNotNull()).isEmpty()


def _survives(source: DataFrame, name: str, kind: DataType) -> bool:
    """Whether each value comes back from a cast. Only text and numbers are tried: a cast can make a date of 1."""
    value, now = named(name), source.schema[name].dataType
    if not all(isinstance(one, NumericType | StringType) for one in (now, kind)):
        return False
    return source.where((value.cast("string") != "NaN") & ~value.cast(kind).cast(now).eqNullSafe(value)).isEmpty()
