"""Columns that come from folder names such as sube=007, whose types Spark guesses."""

import re
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from pyspark.sql.types import NumericType, StringType, StructField, StructType

from pipelines.sources.columns import key
from pipelines.sources.hadoop import File

NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__"
WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]*")
JAVA_DOUBLE = re.compile(r"-?[1-9]\.(0|[0-9]*[1-9])E-?[1-9][0-9]*|NaN|-?Infinity")  # as Spark names its folders
DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")


def partition_values(files: Sequence[File]) -> dict[str, set[str]]:
    """The values of each partition column as they are written, under the column's key."""
    values = defaultdict(set)
    for folder in {folder for file in files for folder in file.folders if "=" in folder}:
        name, _, value = folder.partition("=")
        values[key(unquote(name))].add(unquote(value))
    return dict(values)


def as_written(schema: StructType, files: Sequence[File]) -> StructType:
    """The schema, with text for each partition column that a number would alter, as it would 007, 1.10 or 12D."""
    values = partition_values(files)

    def is_altered(field: StructField) -> bool:
        written = values.get(key(field.name), set()) - {NULL_FOLDER}
        return isinstance(field.dataType, NumericType) and not all(_survives(value, field) for value in written)

    return StructType([StructField(field.name, StringType()) if is_altered(field) else field for field in schema])


def _survives(value: str, field: StructField) -> bool:
    if WHOLE_NUMBER.fullmatch(value):
        return field.dataType.typeName() != "double" or float(value) == int(value)
    if DECIMAL.fullmatch(value):
        return repr(float(value)) == value
    return bool(JAVA_DOUBLE.fullmatch(value))
