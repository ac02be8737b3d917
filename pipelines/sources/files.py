"""Finding the files of a source, through Hadoop's file system."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from kalbur.errors import InputError
from pipelines.sources.failures import DAMAGED, first_line
from pipelines.storage import Location

GLOB_CHARACTERS = re.compile(r"[\\*?\[\]{}]")
BOOKKEEPING = re.compile(
    r"_(SUCCESS|temporary|(common_|spark_)?metadata|(committed|started)_.*|symlink_format_manifest)"
    r"|\.(_.*|~lock.*|DS_Store|git.*|keep|ipynb_checkpoints|(spark|hive)-staging.*)"
    r"|~\$.*|.*(\.crc|_\$folder\$)|Thumbs\.db|desktop\.ini|__MACOSX"
)
DELTA_LOG = "_delta_log"
READ_OPTIONS = {"ignoreCorruptFiles": "false", "ignoreMissingFiles": "false"}  # whatever the cluster's defaults are


@dataclass(frozen=True)
class File:
    """One data file, and the folders that lead to it from the source."""

    uri: str
    size: int
    folders: tuple[str, ...]
    status: Any
    fs: Any

    @property
    def name(self) -> str:
        return "/".join((*self.folders, self.uri.rpartition("/")[2]))

    def read(self, limit: int, unzip: bool = True) -> bytes:
        """The first `limit` bytes, after gzip."""
        with self._open(unzip) as (io, stream):
            return bytes(io.IOUtils.toByteArray(io.input.BoundedInputStream(stream, limit)))

    def check_whole(self) -> None:
        """Refuse the file unless it can be read to its end. Nothing is kept."""
        with self._open(unzip=True) as (io, stream):
            io.IOUtils.consume(stream)

    @contextmanager
    def _open(self, unzip: bool) -> Iterator[tuple[Any, Any]]:
        jvm: Any = SparkSession.active()._jvm
        stream = self.fs.open(self.status.getPath())
        try:
            zipped = unzip and self.uri.endswith(".gz")
            yield jvm.org.apache.commons.io, jvm.java.util.zip.GZIPInputStream(stream) if zipped else stream
        except Py4JJavaError as error:
            if re.search("(EOF|Zip|Checksum)Exception", first_line(error)):
                raise InputError(f"{self.name} {DAMAGED}") from None
            raise
        finally:
            stream.close()


@dataclass(frozen=True)
class Listing:
    """The files and folders that a source names, and all the data files in them."""

    roots: list[str]
    files: list[File]


def literal(uri: str) -> str:
    """A pattern that matches only this path: Spark takes every path for a glob."""
    return GLOB_CHARACTERS.sub(r"\\\g<0>", uri)


def locate(spark: SparkSession, uri: str, base: str) -> Listing:
    """List a file, a folder or a glob. No character of `base`, the config's folder, is a wildcard."""
    place = Location(spark, uri)
    if place.exists():
        roots = [place.fs.getFileStatus(place.path)]
    else:
        pattern = literal(base) + uri.removeprefix(base) if uri.startswith(base) else uri
        matches = place.fs.globStatus(Location(spark, pattern).path) or ()
        roots = [status for status in matches if not BOOKKEEPING.fullmatch(status.getPath().getName())]
    if not roots:
        raise InputError(f"Nothing is at {uri}. Correct `source`; a relative path starts at the config's folder.")
    files = [file for root in roots for file in _walk(place.fs, root, None)]
    if not files:
        raise InputError("The folder holds no data files. Check that the export ran, or correct `source`.")
    return Listing([root.getPath().toString() for root in roots], sorted(files, key=lambda file: file.uri))


def _walk(fs: Any, status: Any, folders: tuple[str, ...] | None) -> Iterator[File]:
    """The data files at or under `status`. `folders` is None for what the source itself names."""
    uri = status.getPath().toString()
    name = uri.rpartition("/")[2]
    if name == DELTA_LOG:
        raise InputError(f"It holds a Delta table, {uri.removesuffix(name)}. Set `source` to that folder itself.")
    if folders is not None and BOOKKEEPING.fullmatch(name):
        return
    is_folder = status.isDirectory()
    if _skipped_by_spark(name) and not (is_folder and folders is None):
        raise InputError(f"Spark would skip {name}, as it does names that start with _ or a dot. Rename or move it.")
    if not is_folder:
        yield File(uri, status.getLen(), folders or (), status, fs)
        return
    for child in fs.listStatus(status.getPath()):
        yield from _walk(fs, child, () if folders is None else (*folders, name))


def _skipped_by_spark(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)
