"""A source's column types drift from night to night: one null makes pandas write whole numbers as floats."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, IntegralType, NumericType, StringType

from kalbur.config import Task
from pipelines.names import named
from pipelines.rows import is_text_column, kept_names, stored_type


@dataclass
class Retyped:
    source: DataFrame
    hashed_as: dict[str, list[str]]  # each widened column's earlier types, by its name in the output

    def widen(self, output: str, before: DataType) -> None:
        """Note a type that the column had."""
        earlier = [*self.hashed_as.get(output.lower(), []), before.simpleString()]
        self.hashed_as[output.lower()] = list(dict.fromkeys(earlier))

    def cast(self, name: str, kind: DataType) -> None:
        self.source = self.source.withColumn(name, F.when(named(name).cast("string") != "NaN", named(name).cast(kind)))


def reconcile_types(
    source: DataFrame,
    task: Task,
    classified: DataFrame | None,
    hashed_as: Mapping[str, list[str]],
    masked_whole: Collection[str],
) -> Retyped:
    """Cast the id and kept columns to the table's types where no value changes by it, or else widen the table's.

    A kept column that is masked whole becomes text, whatever it was.
    """
    retyped = Retyped(source, dict(hashed_as))
    if classified is not None:
        for name, output in (kept_names(task) | ({task.id: "id"} if task.id else {})).items():
            if not is_text_column(task, name):
                _reconcile(retyped, name, output, classified)
    for name, output in kept_names(task).items():
        now = stored_type(retyped.source.schema[name].dataType)
        if output.lower() in masked_whole and isinstance(now, NumericType):
            retyped.widen(output, now)
            retyped.cast(name, StringType())
    return retyped


def is_empty(frame: DataFrame, name: str) -> bool:
    return frame.where(named(name).isNotNull()).isEmpty()


def _reconcile(retyped: Retyped, name: str, output: str, classified: DataFrame) -> None:
    source = retyped.source
    now = stored_type(source.schema[name].dataType)
    before = next((field.dataType for field in classified.schema if field.name.lower() == output.lower()), now)
    if before.simpleString() == now.simpleString():
        return
    if is_empty(source, name):
        retyped.source = source.withColumn(name, F.lit(None).cast(before))
    elif is_empty(classified, output):
        return
    elif _survives(source, name, before) or (output == "id" and _is_padded(source, name, before)):
        retyped.cast(name, before)
    elif output != "id" and isinstance(before, NumericType) and _survives(classified, output, now):
        retyped.widen(output, before)


def _survives(frame: DataFrame, name: str, kind: DataType) -> bool:
    """Whether each value comes back from a cast. Only text and numbers are tried: a cast can make a date of 1."""
    value = named(name)
    now = frame.select(value).schema[0].dataType
    if not all(isinstance(one, NumericType | StringType) for one in (now, kind)):
        return False
    return frame.where((value.cast("string") != "NaN") & ~value.cast(kind).cast(now).eqNullSafe(value)).isEmpty()


def _is_padded(source: DataFrame, name: str, kind: DataType) -> bool:
    """Whether the ids are the stored whole numbers with zeros in front, as a folder such as no=007 gives them."""
    if not isinstance(kind, IntegralType) or source.schema[name].dataType != StringType():
        return False
    number = F.when(named(name).rlike(r"^\d+$"), named(name).cast(kind))
    texts, numbers = source.agg(F.count_distinct(named(name)), F.count_distinct(number)).collect()[0]
    return bool(texts == numbers)
