"""The list of what `kalbur forget` has removed, by which nights and trainings keep it out. It holds salted hashes."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np
import pandas as pd
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from kalbur.config import Task
from kalbur.data.words import text_key
from pipelines import salts
from pipelines.names import id_text
from pipelines.sources.columns import key
from pipelines.storage import Location
from pipelines.warehouse import Warehouse

NAME = "forgotten.list"  # no task's name has a dot

# What is hashed. A night knows a row by its id or, if it has none, by its source text or its row hash. Training also
# knows it by its masked text, since a labelled table may have no ids.
Kind = Literal["id", "source_text", "row_hash", "text_key"]


@dataclass(frozen=True)
class Entry:
    scopes: list[str]  # task names and origins
    kind: Kind
    salt: str
    hashes: list[str]


def origin(folder: Path, task: Task) -> str:
    """What tasks with one source and one `id` share, so that a new name or a new level brings no row back."""
    return "#" + sha256(json.dumps([str(folder.resolve() / task.source), key(task.id or "")]).encode()).hexdigest()[:16]


def entry_of(warehouse: Warehouse, scopes: list[str], kind: Kind, values: Iterable[str]) -> Entry:
    salt = salts.salt_of(warehouse, f"{NAME}.salt", may_create=True)
    return Entry(scopes, kind, salt, sorted({salts.salted_text(salt, value) for value in values}))


def add_entries(warehouse: Warehouse, entries: Sequence[Entry]) -> None:
    """The list is one file, so a night reads one. The old file goes only when the new one is whole."""
    folder = salts.private_folder(warehouse) / NAME
    with warehouse.lock(NAME), TemporaryDirectory() as scratch:
        earlier = _files(folder)
        whole = [*_read(folder), *(entry for entry in entries if entry.hashes)]
        (draft := Path(scratch) / NAME).write_text(json.dumps([asdict(entry) for entry in whole]))
        (folder / f"{int(earlier[-1].removesuffix('.json')) + 1 if earlier else 1:09}.json").upload(draft)
        for name in earlier:
            (folder / name).delete()


class Forgotten:
    """The part of the list that bears on one task."""

    def __init__(self, warehouse: Warehouse, folder: Path, name: str, task: Task) -> None:
        self._hashes: dict[tuple[Kind, str], set[str]] = defaultdict(set)
        if not _files(stored := warehouse.root / salts.FOLDER / NAME):
            return
        with warehouse.lock(NAME):
            entries = _read(stored)
        scopes = {name, origin(folder, task)}
        for entry in (entry for entry in entries if scopes & {*entry.scopes}):
            self._hashes[entry.kind, entry.salt].update(entry.hashes)

    def mark(self, rows: DataFrame) -> DataFrame:
        """Add the flag `forgotten` to a night's normalised rows."""
        no_id = F.col("id").isNull()
        values: dict[Kind, Column] = {
            "id": id_text(rows, "id"),
            "source_text": F.when(no_id, F.col("text")),
            "row_hash": F.when(no_id, F.col("row_hash")),
        }
        return self._flagged(rows, values, "forgotten")

    def without_ids(self, rows: DataFrame, id_column: str) -> DataFrame:
        flag = "kalbur:forgotten"
        return self._flagged(rows, {"id": id_text(rows, id_column)}, flag).where(~F.col(flag)).drop(flag)

    def has_texts(self, texts: Collection[str]) -> np.ndarray:
        """For each cleaned text, whether it is a forgotten row's or its twin."""
        found = np.zeros(len(texts), bool)
        for (kind, salt), hashes in self._hashes.items():
            if kind == "text_key":
                found |= np.array([salts.salted_text(salt, text_key(text)) in hashes for text in texts], bool)
        return found

    def _flagged(self, rows: DataFrame, values: dict[Kind, Column], flag: str) -> DataFrame:
        rows, listed = rows.withColumn(flag, F.lit(False)), "kalbur:listed"
        for (kind, salt), hashes in self._hashes.items():
            if kind in values:
                barred = rows.sparkSession.createDataFrame(pd.DataFrame({listed: sorted(hashes)}))
                rows = rows.join(F.broadcast(barred), salts.salted(salt, values[kind]) == F.col(listed), "left")
                rows = rows.withColumn(flag, F.col(flag) | F.col(listed).isNotNull()).drop(listed)
        return rows


def _files(folder: Location) -> list[str]:
    return [name for name in folder.children() if name.endswith(".json")]


def _read(folder: Location) -> list[Entry]:
    return [Entry(**entry) for name in _files(folder)[-1:] for entry in json.loads((folder / name).read_text())]
