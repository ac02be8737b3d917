"""The list of what `kalbur forget` has removed, by which nights and trainings keep it out. It holds salted hashes."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np
import pandas as pd
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from kalbur import format_1
from kalbur.config import Task
from kalbur.data.fingerprints import Fingerprinter, Fingerprints, have_any
from kalbur.data.words import text_key
from pipelines import salts
from pipelines.names import id_text
from pipelines.origins import MOVABLE, content_origins, id_origins
from pipelines.storage import Location
from pipelines.warehouse import Warehouse

NAME = "forgotten.list"  # no task's name has a dot

# What is hashed. A night knows a row by its id or, if it has none, by its source text or its whole source row. Training
# also knows it by its fingerprints, since a labelled table may have no ids. The last two kinds are format 1's: a hash
# of the row's hash, and one of its text as that format masked it.
Kind = Literal["id", "source_text", "source_row", "fingerprint", "row_hash", "text_key"]


@dataclass(frozen=True)
class Entry:
    scopes: list[str]  # task names and origins
    kind: Kind
    salt: str
    hashes: list[str]
    folder: str = ""  # of the project, when the rows were forgotten; format 1 has none


def ids_entry(warehouse: Warehouse, scopes: list[str], ids: Iterable[str]) -> Entry:
    salt = salts.salt_of(warehouse, f"{NAME}.salt", may_create=True)
    return Entry(scopes, "id", salt, sorted({salts.salted_text(salt, value) for value in ids}))


def add_entries(warehouse: Warehouse, folder: Path, entries: Sequence[Entry]) -> None:
    new = [replace(entry, folder=str(folder.resolve())) for entry in entries if entry.hashes]
    _change(warehouse, lambda listed: [*listed, *new])


def upgrade_entries(warehouse: Warehouse, folder: Path, name: str, task: Task) -> None:
    """Give the task's entries of format 1 the origins that outlast a new task name and a moved folder."""
    by_id = id_origins(folder, task)

    def upgraded(entry: Entry) -> Entry:
        if entry.folder:
            return entry
        if entry.kind == "source_text" and name in entry.scopes:
            return replace(entry, scopes=[*entry.scopes, *content_origins(folder, task)], folder=str(folder.resolve()))
        if not set(by_id).isdisjoint(entry.scopes):
            return replace(entry, scopes=sorted({*entry.scopes, *by_id}), folder=str(folder.resolve()))
        return entry

    if _files(warehouse.root / salts.FOLDER / NAME):
        _change(warehouse, lambda listed: list(map(upgraded, listed)))


class Forgotten:
    """The part of the list that bears on one task."""

    def __init__(self, warehouse: Warehouse, folder: Path, name: str, task: Task) -> None:
        self._hashes: dict[tuple[Kind, str], set[str]] = defaultdict(set)
        if not _files(stored := warehouse.root / salts.FOLDER / NAME):
            return
        with warehouse.lock(NAME):
            entries = _read(stored)
        scopes = {name, *id_origins(folder, task), *content_origins(folder, task)}
        for entry in entries:
            shared = scopes.intersection(entry.scopes)
            if any(not scope.startswith(MOVABLE) or _is_same_project(warehouse, folder, entry) for scope in shared):
                self._hashes[entry.kind, entry.salt].update(entry.hashes)

    def mark(self, rows: DataFrame, row_hash: Callable[[str], Column]) -> DataFrame:
        """Add the flag `forgotten` to a night's normalised rows. `row_hash` hashes one with a given salt."""
        no_id = F.col("id").isNull()
        hashes: dict[Kind, Callable[[str], Column]] = {
            "id": lambda salt: salts.salted(salt, id_text(rows, "id")),
            "source_text": lambda salt: F.when(no_id, salts.salted(salt, F.col("text"))),
            "source_row": lambda salt: F.when(no_id, row_hash(salt)),
            "row_hash": lambda salt: F.when(no_id, salts.salted(salt, F.col("row_hash"))),
        }
        return self._flagged(rows, hashes, "forgotten")

    def without_ids(self, rows: DataFrame, id_column: str) -> DataFrame:
        flag = "kalbur:forgotten"
        flagged = self._flagged(rows, {"id": lambda salt: salts.salted(salt, id_text(rows, id_column))}, flag)
        return flagged.where(~F.col(flag)).drop(flag)

    def has_texts(
        self, raw: Sequence[str], cleaned: Sequence[str], fingerprinter: Fingerprinter, own: Sequence[Fingerprints]
    ) -> np.ndarray:
        """Tell for each text whether it is a forgotten row's or its twin. `own` are their fingerprints."""
        found = np.zeros(len(raw), bool)
        for (kind, salt), hashes in self._hashes.items():
            if kind == "fingerprint":
                is_same_secret = salt == fingerprinter.secret
                rows = own if is_same_secret else replace(fingerprinter, secret=salt).of(raw, cleaned)
                found |= have_any(rows, np.fromiter(map(int, hashes), np.int64))
            elif kind == "text_key":
                keys = map(text_key, format_1.clean(raw))
                found |= np.array([salts.salted_text(salt, key) in hashes for key in keys], bool)
        return found

    def _flagged(self, rows: DataFrame, hashed: dict[Kind, Callable[[str], Column]], flag: str) -> DataFrame:
        rows = rows.withColumn(flag, F.lit(False))
        listed = "kalbur:listed"
        for (kind, salt), hashes in self._hashes.items():
            if kind in hashed:
                barred = rows.sparkSession.createDataFrame(pd.DataFrame({listed: sorted(hashes)}))
                rows = rows.join(F.broadcast(barred), hashed[kind](salt) == F.col(listed), "left")
                rows = rows.withColumn(flag, F.col(flag) | F.col(listed).isNotNull()).drop(listed)
        return rows


def _is_same_project(warehouse: Warehouse, folder: Path, entry: Entry) -> bool:
    """Whether the entry's project has moved here. Two that share a warehouse may each have a data.csv of their own."""
    local = warehouse.root.local_path
    return not Path(entry.folder).exists() or (local is not None and local.is_relative_to(folder.resolve()))


def _change(warehouse: Warehouse, change: Callable[[list[Entry]], list[Entry]]) -> None:
    """The list is one file, so a night reads one. The old file goes only when the new one is whole."""
    folder = salts.private_folder(warehouse) / NAME
    with warehouse.lock(NAME), TemporaryDirectory() as scratch:
        earlier = _files(folder)
        draft = Path(scratch) / NAME
        draft.write_text(json.dumps([asdict(entry) for entry in change(_read(folder))]))
        (folder / f"{int(earlier[-1].removesuffix('.json')) + 1 if earlier else 1:09}.json").upload(draft)
        for name in earlier:
            (folder / name).delete()


def _files(folder: Location) -> list[str]:
    return [name for name in folder.children() if name.endswith(".json")]


def _read(folder: Location) -> list[Entry]:
    return [Entry(**entry) for name in _files(folder)[-1:] for entry in json.loads((folder / name).read_text())]
