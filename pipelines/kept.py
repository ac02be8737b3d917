"""Kept columns: how each is masked, and the masking itself. A nested column has a decision for each of its fields."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, MapType, NumericType, StringType, StructType

from kalbur.data.kept_columns import CLEAR, KEEP_CLEAR, PLACEHOLDER, PROSE, decide
from kalbur.text import Masking
from pipelines.names import id_text, named
from udfs.text import cleaned, each_cleaned

SAMPLE_ROWS = 50_000
SAMPLE_VALUES = 5_000
SAMPLE_CHARACTERS = 300

Decisions = Mapping[str, str]  # by path: a column's name in the output, in lower case, then any fields after dots


@dataclass(frozen=True)
class _Leaf:
    """A column, or a field inside one, that holds text or numbers."""

    path: str
    kind: DataType
    values: Column  # an array of those in one row


def decide_columns(
    tables: Collection[DataFrame], names: Collection[str], known: Decisions, fixed: Mapping[str, str]
) -> dict[str, str]:
    """Decide on each named column from its values in the tables, unless that is `known` or the config has `fixed` it.

    A column that has held nothing telling yet stays undecided.
    """
    decisions = dict(known)
    for name in names:
        leaves: dict[str, list[tuple[DataFrame, _Leaf]]] = {}
        for table in tables:
            for field in (field for field in table.schema if field.name.lower() == name.lower()):
                for leaf in _leaves(named(field.name), field.dataType, name.lower()):
                    leaves.setdefault(leaf.path, []).append((table, leaf))
        for path, found in leaves.items():
            if name in fixed:
                decisions[path] = fixed[name]
            elif decisions.get(path, KEEP_CLEAR) == KEEP_CLEAR:
                decisions.pop(path, None)
                is_text = any(isinstance(leaf.kind, StringType) for _, leaf in found)
                if decision := decide(name + path.removeprefix(name.lower()), _sample(found), is_text):
                    decisions[path] = decision
    return decisions


def is_whole(decision: str | None) -> bool:
    """Tell whether a decision replaces each value with a mask."""
    return decision not in (None, PROSE, CLEAR, KEEP_CLEAR)


def masked(rows: DataFrame, names: Collection[str], decisions: Decisions, masking: Masking) -> DataFrame:
    """Mask the named columns of the rows."""
    for name in names:
        value = named(name)
        kind = rows.select(value).schema[0].dataType
        leaves = [
            leaf for leaf in _leaves(value, kind, name.lower()) if decisions.get(leaf.path) not in (CLEAR, KEEP_CLEAR)
        ]
        prose = [leaf.values for leaf in leaves if decisions.get(leaf.path) == PROSE and leaf.kind == StringType()]
        if prose and kind == StringType():
            rows = rows.withColumn(name, cleaned(value, masking))
        elif prose:
            # Spark cannot call a UDF for each element of an array, so all texts are cleaned first, and then looked up.
            texts = F.array_distinct(F.array_compact(F.concat(*prose)))
            rows = rows.withColumn("kalbur:cleaned", F.map_from_arrays(texts, each_cleaned(texts, masking)))
            rows = rows.withColumn(name, _rebuilt(value, kind, name.lower(), decisions)).drop("kalbur:cleaned")
        elif any(is_whole(decisions.get(leaf.path)) for leaf in leaves):
            rows = rows.withColumn(name, _rebuilt(value, kind, name.lower(), decisions))
    return rows


def _leaves(value: Column, kind: DataType, path: str) -> Iterator[_Leaf]:
    """The parts of a column that could be personal. Dates, times and flags are never altered."""
    yield from _leaves_in(F.array(value), kind, path)


def _leaves_in(values: Column, kind: DataType, path: str) -> Iterator[_Leaf]:
    if isinstance(kind, StructType):
        for field in kind:
            yield from _leaves_in(values.getField(field.name), field.dataType, f"{path}.{field.name.lower()}")
    elif isinstance(kind, ArrayType):
        yield from _leaves_in(F.flatten(F.array_compact(values)), kind.elementType, path)
    elif isinstance(kind, MapType):
        yield from _leaves_in(F.transform(values, F.map_values), ArrayType(kind.valueType), path)
    elif isinstance(kind, StringType | NumericType):
        yield _Leaf(path, kind, values)


def _rebuilt(value: Column, kind: DataType, path: str, decisions: Decisions) -> Column:
    """The value with each of its parts masked. A number inside a nested column has no room for a mask, and is null."""
    if isinstance(kind, StructType):
        fields = [
            _rebuilt(value.getField(field.name), field.dataType, f"{path}.{field.name.lower()}", decisions)
            for field in kind
        ]
        return F.when(value.isNotNull(), F.struct(*map(Column.alias, fields, kind.names)))
    if isinstance(kind, ArrayType):
        element = kind.elementType
        return F.transform(value, lambda item: _rebuilt(item, element, path, decisions))
    if isinstance(kind, MapType):
        element = kind.valueType
        return F.transform_values(value, lambda _, item: _rebuilt(item, element, path, decisions))
    decision = decisions.get(path)
    if is_whole(decision):
        return (
            F.when(F.trim(value) != "", decision).otherwise(value) if kind == StringType() else F.lit(None).cast(kind)
        )
    return F.col("kalbur:cleaned")[value] if decision == PROSE and kind == StringType() else value


def _sample(found: list[tuple[DataFrame, _Leaf]]) -> list[str]:
    """Some of a leaf's distinct values that are no placeholders, from each table."""
    parts = []
    for table, leaf in found:
        values = table.select(F.explode(leaf.values).alias("value"))
        texts = values.select(F.trim(id_text(values, "value")).substr(1, SAMPLE_CHARACTERS).alias("value"))
        parts.append(texts.where(~F.col("value").rlike(PLACEHOLDER)).limit(SAMPLE_ROWS).distinct().limit(SAMPLE_VALUES))
    return sorted({row.value for row in reduce(DataFrame.union, parts).collect()})
