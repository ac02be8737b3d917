"""Sources that change or break after they were opened. Spark reads a frame's files only when a job needs them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

from kalbur.errors import InputError
from pipelines.sources.failures import DAMAGED, WHILE_READING, explained
from pipelines.sources.files import Listing
from pipelines.sources.hadoop import File, base_name, list_again
from pipelines.sources.parquet import damaged_file
from pipelines.storage import Location

CHANGED = (
    "was replaced or removed while it was being read. Run again when the export has finished. "
    "An export that gives each file a new name, or a Delta table, can be written to at any time."
)
GONE = (
    "was deleted while the table was being read: the table was vacuumed, dropped or overwritten. Run again. "
    "VACUUM must keep files for longer than a run takes. If this repeats, see Delta's FSCK REPAIR TABLE or RESTORE."
)


@dataclass(frozen=True)
class Snapshot:
    """A source as it was when it was opened, and the files behind it."""

    spark: SparkSession
    content: DataFrame | Listing
    uris: Sequence[str]
    replaceable: Sequence[File] = ()  # those that a writer may give new rows under the old name


latest: dict[str, Snapshot] = {}  # of each source that has been opened
guarded: list[str | None] = []  # the sources whose `source_failures` is running


@contextmanager
def source_failures(source: str | None) -> Iterator[None]:
    """Around the jobs that read a frame of `read_source`: raise an InputError if its files broke or changed.

    Spark may read a replaced file short without failing, so trust the jobs' results only after this has ended.
    """
    guarded.append(source)
    try:
        yield
    except (Py4JJavaError, PySparkException) as error:
        if source in latest and WHILE_READING.search(said := str(error)):
            with explained(source):
                _blame_a_file(latest[source], said)
        raise
    finally:
        guarded.remove(source)
    if source in latest:
        with explained(source):
            refuse_changed(latest[source].spark, latest[source].replaceable)


def in_use(source: str) -> Snapshot | None:
    """Inside `source_failures(source)`, the snapshot that it guards."""
    return latest.get(source) if source in guarded else None


def refuse_changed(spark: SparkSession, files: Sequence[File]) -> None:
    """Refuse unless each file still has its size and its time."""
    now = {file.uri: (file.size, file.modified) for file in list_again(spark, [file.uri for file in files])}
    if changed := next((file for file in files if now.get(file.uri) != (file.size, file.modified)), None):
        raise InputError(f"{changed.name} {CHANGED}")


def _blame_a_file(snapshot: Snapshot, said: str) -> None:
    """Raise an InputError if one of the snapshot's files is why a job failed with this message."""
    spark, words = snapshot.spark, set(re.findall(r"[^\s/]*[^\s/.;)]", said))
    refuse_changed(spark, snapshot.replaceable)
    named = [uri for uri in snapshot.uris if base_name(uri) in words]
    if "FileNotFoundException" in said:
        if gone := next((uri for uri in named if not Location(spark, uri).exists()), None):
            raise InputError(f"{gone} {GONE}")
    elif "parquet" in said.lower() and (damaged := damaged_file(spark, named) or damaged_file(spark, snapshot.uris)):
        raise InputError(f"{damaged} {DAMAGED}")
