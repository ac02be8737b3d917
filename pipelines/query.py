"""Spark SQL over the warehouse, with every table under its own name."""

import re
from collections.abc import Iterator
from functools import partial

from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F
from pyspark.sql.types import NumericType

from kalbur.errors import InputError, suggest
from pipelines.threads import side_by_side
from pipelines.warehouse import Warehouse

WRITES = {"insert", "update", "delete", "merge"}


def query(warehouse: Warehouse, sql: str) -> DataFrame:
    """The statement's result. One that may write takes turns with the jobs that write the same tables."""
    words = set(re.findall(r"\w+", sql.lower()))
    meant = [name for name in warehouse.root.children() if name in words or "show" in words]  # opening one takes time
    try:
        with warehouse.writing(*(meant if WRITES & words else ())):
            side_by_side(*(partial(_open, warehouse, name) for name in meant))
            return warehouse.spark.sql(sql)
    except (AnalysisException, ParseException) as error:
        if error.getErrorClass() == "TABLE_OR_VIEW_NOT_FOUND":
            tables = warehouse.tables()
            missing = (error.getMessageParameters() or {})["relationName"].replace("`", "")
            fix = suggest(missing, tables) if tables else "The warehouse is empty: train and classify first."
            raise InputError(f"There is no table '{missing}'. {fix}") from error
        raise InputError(re.split(r";\n", str(error).strip())[0]) from error


def _open(warehouse: Warehouse, name: str) -> None:
    if warehouse.has(name):
        warehouse.read(name).createOrReplaceTempView(name)


def rows_to_show(result: DataFrame, limit: int) -> list[Row]:
    """Numbers as they are and the rest as Spark spells it, so that times show in UTC, as the query sees them."""
    numbered = result.toDF(*(f"c{number}" for number in range(len(result.columns))))
    numbers = {field.name for field in numbered.schema if isinstance(field.dataType, NumericType)}
    return numbered.select(
        *(name if name in numbers else F.col(name).cast("string") for name in numbered.columns)
    ).take(limit)


def json_lines(result: DataFrame) -> Iterator[str]:
    lines = result.select(F.to_json(F.struct("*"), {"ignoreNullFields": "false"}))
    return (row[0] for row in lines.toLocalIterator())
