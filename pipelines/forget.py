"""`kalbur forget`: finds the rows, bars them from coming back, and has every trace of them erased."""

from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import partial, reduce
from pathlib import Path

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import NumericType

from kalbur.config import Config, Task
from kalbur.data.fingerprints import Fingerprinter, Fingerprints, flattened, have_any
from kalbur.errors import InputError
from pipelines import erasing
from pipelines.daily import write_daily
from pipelines.erasing import row_name
from pipelines.fitted import fingerprinter_of, trained_on
from pipelines.forgotten import Entry, add_entries, ids_entry
from pipelines.origins import content_origins, id_origins, ids_of
from pipelines.run import recorded_run
from pipelines.salts import salt_of
from pipelines.schemas import SHARED
from pipelines.warehouse import Warehouse, conform


@dataclass(frozen=True)
class Outcome:
    rows: dict[str, int]  # by table
    unknown: list[str]  # ids that no table held
    models: list[str]  # that were trained on one of the rows
    left_alone: list[str]  # other tasks' tables that may hold the rows


def sharing_ids(config: Config, name: str | None) -> dict[str, Task]:
    """Find the task with all its levels, and the tasks that have its source and its `id`."""

    def whose(name: str) -> tuple[str, ...]:
        first = config.first_level(name)
        return ids_of(config.folder, config.tasks[first]) if config.tasks[first].id else (first,)

    groups = {whose(name): name for name in reversed(config.select(name))}
    if len(groups) > 1:
        names = ", ".join(sorted(groups.values()))
        raise InputError(f"One id can mean different rows in different tasks. Add --task with one of: {names}.")
    return {name: task for name, task in config.tasks.items() if whose(name) in groups}


def forget(warehouse: Warehouse, folder: Path, tasks: Mapping[str, Task], typed: Collection[str]) -> Outcome:
    """Forget the rows with these ids, in tasks that share their ids.

    It is safe to repeat after a failure: the rows are barred first, and the tables that hold their text go last.
    """
    with ExitStack() as locks:
        for name in [f"{name}.{job}" for job in ("train", "classify") for name in sorted(tasks)]:
            locks.enter_context(warehouse.lock(name))
        tables = {name: erasing.tables_with_ids(warehouse, name) for name in tasks}
        ids = _as_stored(warehouse, tasks, typed)
        wanted = warehouse.spark.createDataFrame(keys := pd.DataFrame({"key": sorted(ids)}), "key string")
        found = _texts(warehouse, tables, wanted)
        said = found[found.text.fillna("").str.strip() != ""]
        fingerprinter = fingerprinter_of(warehouse)
        texts = fingerprinter.of_stored(said.text.tolist(), said.text_fingerprints)
        scopes = sorted({*tasks, *(origin for task in tasks.values() for origin in id_origins(folder, task))})
        by_text = Entry(scopes, "fingerprint", fingerprinter.secret, sorted(map(str, set(flattened(texts)))))
        by_id = ids_entry(warehouse, scopes, ids if any(task.id for task in tasks.values()) else ())
        add_entries(warehouse, folder, [by_text, by_id, *_by_content(warehouse, folder, tasks, wanted)])
        gone = keys.merge(found[["key", "text"]].drop_duplicates(), how="left")
        rows: dict[str, int] = {}
        models = []
        for name in reversed(list(tasks)):  # a level comes after the one that it reads
            with recorded_run(warehouse, name, "forget") as run:
                models += (trained := trained_on(warehouse, name, ids, texts))
                twins = pd.DataFrame(
                    {"key": "", "text": _labelled_twins(warehouse, name, fingerprinter, texts)}, dtype=object
                )
                removed = erasing.erase(warehouse, name, pd.concat([gone, twins]), bool(trained))
                write_daily(run)
                run.facts["rows_deleted"] = removed.get(f"{name}_classified", 0)
            rows |= {table: rows.get(table, 0) + count for table, count in removed.items() if count}
    known = {f"{name}_classified" for name in tasks}
    left = [table for table in warehouse.tables() if table.endswith("_classified") and table not in known]
    return Outcome(rows, sorted(ids - {*found.key}), models, left)


def _as_stored(warehouse: Warehouse, tasks: Collection[str], typed: Collection[str]) -> set[str]:
    """Where ids are numbers, 1042, 1042.0 and 01042 are one. Where they are text, each is its own."""
    tables = [table for name in tasks if warehouse.has(table := f"{name}_classified")]
    if not any(isinstance(warehouse.read(table).schema["id"].dataType, NumericType) for table in tables):
        return set(typed)
    return {_whole_number(one) for one in typed}


def _whole_number(typed: str) -> str:
    with suppress(InvalidOperation):
        if (number := Decimal(typed)) == number.to_integral_value() and abs(number) < 10**38:
            return str(int(number))
    return typed


def _texts(warehouse: Warehouse, tables: Mapping[str, list[str]], wanted: DataFrame) -> pd.DataFrame:
    """Each `key` that a table holds, with every `text` that is stored for it and any `text_fingerprints`."""
    frames = [wanted.limit(0).withColumns({"text": F.lit(""), "text_fingerprints": F.array().cast("array<long>")})]
    for task, table in ((task, table) for task, own in tables.items() for table in own):
        rows = warehouse.read(table).where(F.col("task") == task) if table in SHARED else warehouse.read(table)
        frames.append(rows.select(row_name(rows).alias("key"), *{"text", "text_fingerprints"} & {*rows.columns}))
    stored = reduce(partial(DataFrame.unionByName, allowMissingColumns=True), frames)
    return stored.join(F.broadcast(wanted), "key", "left_semi").distinct().toPandas()


def _labelled_twins(
    warehouse: Warehouse, task: str, fingerprinter: Fingerprinter, forgotten: list[Fingerprints]
) -> list[str]:
    """The forgotten texts as training's tables hold them, where they may be masked in another way."""
    twins: set[str] = set()
    for table in filter(warehouse.has, erasing.LABELLED_TABLES):
        rows = conform(warehouse.read(table).where(F.col("task") == task), SHARED[table])
        no_fingerprints = F.lit(None).cast("array<long>")
        beside = F.col("text_fingerprints") if "text_fingerprints" in rows.columns else no_fingerprints
        columns = [name for names in erasing.TEXT_BY_ID.values() for name in names if name in rows.columns]
        texts = rows.select(F.explode(F.array(*columns)).alias("text"), beside.alias("beside"))
        stored: pd.DataFrame = texts.dropna(subset="text").distinct().toPandas()
        fingerprints = fingerprinter.of_stored(stored.text.tolist(), stored.beside)
        twins.update(stored.text[have_any(fingerprints, flattened(forgotten))])
    return sorted(twins)


def _by_content(warehouse: Warehouse, folder: Path, tasks: Mapping[str, Task], wanted: DataFrame) -> list[Entry]:
    """The entries for those of the rows that have no id in the source."""
    entries = []
    for name, task in tasks.items():
        if task.when:
            continue
        scopes = [name, *content_origins(folder, task)]
        tables = [f"{name}_quarantine"] if task.id else [f"{name}_quarantine", f"{name}_classified"]
        for table in filter(warehouse.has, tables):
            rows = warehouse.read(table).where("id is null") if task.id else warehouse.read(table)
            if (alike := _alike(rows, "row_hash", wanted)).empty:
                continue
            _refuse_others(alike)
            salt = salt_of(warehouse, name, may_create=False)
            entries.append(Entry(scopes, "source_row", salt, alike.hash.tolist()))
            if "text_hash" in rows.columns:  # so that a changed kept value does not bring the text back
                own = _alike(rows, "text_hash", wanted).query("others == 0").hash.tolist()
                entries.append(Entry(scopes, "source_text", salt, own))
    return entries


def _alike(rows: DataFrame, column: str, wanted: DataFrame) -> pd.DataFrame:
    """Each wanted row's `hash`, with how many `others` have it too, and `one` of them."""
    named = rows.select(row_name(rows).alias("key"), F.col(column).alias("hash"))
    hashes = named.join(F.broadcast(wanted), "key", "left_semi").select("hash").distinct()
    others = named.join(F.broadcast(hashes), "hash", "left_semi").join(F.broadcast(wanted), "key", "left_anti")
    counted = hashes.join(others, "hash", "left").groupBy("hash")
    found: pd.DataFrame = counted.agg(F.count("key").alias("others"), F.min("key").alias("one")).toPandas()
    return found


def _refuse_others(alike: pd.DataFrame) -> None:
    if others := alike.others.sum():
        raise InputError(
            f"Nothing was removed. A row with no id in the source is known only by its content, and {others:,} more "
            f"have the same, such as {alike.one.dropna().min()}. If all are to go, name them too. If not, remove the "
            'row from the source, and classify with mode = "snapshot".'
        )
