"""Gives a source's rows our own column names and hashes."""

import json
import re
from collections.abc import Mapping

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, IntegralType, LongType, StringType, StructField

from expectations.rules import is_blank
from kalbur.config import Task
from kalbur.errors import InputError
from pipelines import schemas
from pipelines.names import named, quoted
from pipelines.salts import salted
from pipelines.sources import parse_timestamp
from pipelines.sources.columns import key

TAKEN = set(schemas.classified(StringType(), []).names)
EXACT_JSON = {"timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"}


def with_one_spelling(task: Task) -> Task:
    """Names match in any case, so a column that two settings spell differently is given its first spelling."""
    spelling = {key(name): name for name in reversed(source_columns(task))}
    single = {field: getattr(task, field) and spelling[key(getattr(task, field))] for field in ("id", "updated_at")}
    lists = {
        field: list(dict.fromkeys(spelling[key(name)] for name in getattr(task, field))) for field in ("text", "keep")
    }
    return task.model_copy(update=single | lists)


def source_columns(task: Task) -> list[str]:
    return list(dict.fromkeys(filter(None, [task.id, *task.text, *task.keep, task.updated_at])))


def joined_text(columns: list[str]) -> Column:
    """The text columns, one to a line."""
    return F.concat_ws("\n", *(named(name).cast("string") for name in columns))


def as_utf8(text: Column) -> Column:
    """Replaces bytes that are not UTF-8, which Arrow would refuse."""
    return F.decode(text.cast("binary"), "UTF-8")


def is_text_column(task: Task, name: str) -> bool:
    return key(name) in map(key, task.text)


def has_derived_ids(task: Task) -> bool:
    """Tell whether the task's ids are salted hashes of its rows' content."""
    return not task.id or is_text_column(task, task.id)


def output_name(source: str) -> str:
    """Give a kept column a name that every Delta reader takes, and that is not one of ours."""
    name = re.sub(r"\W+", "_", source.strip())
    return f"source_{name}" if key(name) in TAKEN else name


def kept_in(classified: DataFrame) -> list[str]:
    """List a classified table's columns that were ever kept."""
    return [name for name in classified.columns if name not in TAKEN]


def kept_names(task: Task) -> dict[str, str]:
    """Each kept column's name in the output."""
    names = {source: output_name(source) for source in task.keep if source != task.id}
    if len({key(name) for name in names.values()} | TAKEN) < len(names) + len(TAKEN):
        raise InputError(f"Two columns in `keep` would get the same name in the output: {names}. Keep one of them.")
    return names


def kept_struct(columns: list[Column]) -> Column:
    """Kept columns travel in a struct, where no name can clash with ours. Parquet refuses an empty one, hence `id`."""
    return F.struct(*columns, F.lit(None).cast("boolean").alias("id")).alias("kept")


def stored_type(kind: DataType) -> DataType:
    """Whole numbers are widened, so that a source may widen them later. TIMESTAMP_NTZ shuts out some readers."""
    if isinstance(kind, IntegralType):
        return LongType()
    described = StructField("", kind).json().replace('"timestamp_ntz"', '"timestamp"').replace('"void"', '"string"')
    if found := re.search(r'"name":"([^"]*[ ,;{}()=][^"]*)"', described):
        raise InputError(f"Delta cannot store the nested field name {found[1]}. Rename it, or do not keep its column.")
    return StructField.fromJson(json.loads(described)).dataType


def normalise(source: DataFrame, task: Task, salt: str, hashed_as: Mapping[str, list[str]]) -> DataFrame:
    """Columns `id`, `text`, `kept` (a struct), `source_updated_at`, `unreadable_date`, `text_hash` and `row_hash`."""

    def stored(name: str) -> Column:
        return named(name).cast(stored_type(source.schema[name].dataType))

    identity = stored(task.id) if task.id else F.lit(None).cast("string")
    missing = is_blank(identity) | (identity.cast("string") == "NaN")
    if task.id and is_text_column(task, task.id):
        identity = salted(salt, identity.cast("string"))
    updated, unreadable = F.lit(None).cast("timestamp"), F.lit(False)
    if task.updated_at:
        updated = parse_timestamp(source, task.updated_at)
        unreadable = updated.isNull() & ~is_blank(named(task.updated_at))
    kept = [stored(name).alias(output) for name, output in sorted(kept_names(task).items(), key=lambda pair: pair[1])]
    rows = source.select(
        F.when(~missing, identity).alias("id"),
        joined_text(task.text).alias("text"),
        kept_struct(kept),
        updated.alias("source_updated_at"),
        unreadable.alias("unreadable_date"),
        # A second level's text is already masked, so it goes by the first level's hash, which masking leaves alone.
        salted(salt, F.col("text_hash") if task.when else joined_text(task.text)).alias("text_hash"),
    )
    rows = rows.withColumn("row_hash", row_hash(task, hashed_as, salt, F.col("text_hash")))
    if not task.when:
        return rows
    format_1_hash = salted(salt, F.col("text"))
    return rows.withColumns({"format_1_hash": format_1_hash, "row_hash": salted(salt, F.concat("row_hash", "text"))})


def row_hash(task: Task, hashed_as: Mapping[str, list[str]], salt: str, text_hash: Column | None = None) -> Column:
    """Hash a normalised row's text, kept columns and date."""
    if text_hash is None:
        text_hash = salted(salt, F.col("text"))
    names = sorted(kept_names(task).values())
    if not names and not task.updated_at:
        return text_hash
    kept = [form for name in names for form in _hashed_forms(name, hashed_as.get(name.lower(), []))]
    content = F.struct(text_hash.alias("text_hash"), kept_struct(kept), "source_updated_at", "unreadable_date")
    return salted(salt, F.to_json(content, EXACT_JSON))


def _hashed_forms(name: str, earlier_types: list[str]) -> list[Column]:
    """A kept value in the first of its column's types that holds it. JSON leaves out the other forms, as null."""
    value = F.col(f"kept.{quoted(name)}")
    forms = []
    for kind in earlier_types:
        number = value.cast("decimal(38, 10)") if kind == "bigint" else value  # text such as 5.5E9 is no bigint
        fits = F.coalesce(number.cast(kind).cast("double") == value.cast("double"), F.lit(False))
        forms.append(F.when(fits, number.cast(kind)).alias(name))
        value = F.when(~fits & (value.cast("string") != "NaN"), value)
    return [*forms, value.alias(name)]
