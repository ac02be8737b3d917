"""Hadoop's file system, for many files at a time. Each call into the JVM is slow, so none is made per file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from py4j.protocol import Py4JJavaError
from pyspark.sql import DataFrame, SparkSession

from pipelines.storage import Location

APART = "\0"  # no path holds it
CHUNK_BYTES = 2**20


class File(NamedTuple):
    """A file or a folder, as it was when it was listed."""

    uri: str
    is_folder: bool
    size: int
    modified: int
    folders: tuple[str, ...] = ()  # those that lead to it from the source

    @property
    def name(self) -> str:
        return "/".join((*self.folders, base_name(self.uri)))


def base_name(uri: str) -> str:
    return uri.rpartition("/")[2]


def from_statuses(spark: SparkSession, statuses: Any) -> list[File]:
    """A Java array of FileStatus."""
    if not statuses:
        return []
    commons, listed = _commons(spark), _as_list(spark, statuses)

    def each(getter: str) -> list[str]:
        return _strings(
            spark, commons.CollectionUtils.collect(listed, commons.TransformerUtils.invokerTransformer(getter))
        )

    fields = zip(*map(each, ("getPath", "isDirectory", "getLen", "getModificationTime")), strict=True)
    return [File(uri, folder == "true", int(size), int(modified)) for uri, folder, size, modified in fields]


def list_all(place: Location, uris: Iterable[str]) -> list[File]:
    """The content of these folders, and these files themselves. All are on the file system of `place`."""
    apache: Any = place.spark._jvm.org.apache  # type: ignore[union-attr]
    paths = apache.hadoop.util.StringUtils.stringToPath(apache.commons.lang3.StringUtils.split(APART.join(uris), APART))
    return from_statuses(place.spark, place.fs.listStatus(paths))


def list_again(spark: SparkSession, uris: Iterable[str]) -> Iterator[File]:
    """Those of these files that are still there, and perhaps their neighbours. They may be on several file systems."""
    by_folder, by_system = defaultdict(list), defaultdict(list)
    for uri in uris:
        by_folder[uri.rpartition("/")[0]].append(uri)
    for folder, members in by_folder.items():
        by_system[urlsplit(folder)[:2]].append(members[0] if len(members) == 1 else folder)
    for paths in by_system.values():
        yield from _list_present(Location(spark, paths[0]), paths)


def input_files(frame: DataFrame) -> list[str]:
    return _strings(frame.sparkSession, _as_list(frame.sparkSession, frame._jdf.inputFiles()))


def read_chunks(spark: SparkSession, uri: str, size: int = CHUNK_BYTES) -> Iterator[bytes]:
    """A file's bytes, on the driver, as far as they are asked for."""
    place = Location(spark, uri)
    io: Any = spark._jvm.org.apache.commons.io  # type: ignore[union-attr]
    stream = place.fs.open(place.path)
    try:
        while chunk := io.IOUtils.toByteArray(io.input.BoundedInputStream(stream, size)):
            yield bytes(chunk)
    finally:
        stream.close()


def _list_present(place: Location, uris: Sequence[str]) -> list[File]:
    """One missing path fails a whole listing, so each half is then listed by itself."""
    try:
        return list_all(place, uris)
    except Py4JJavaError as error:
        if "FileNotFoundException" not in str(error):
            raise
    half = len(uris) // 2
    return _list_present(place, uris[:half]) + _list_present(place, uris[half:]) if half else []


def _as_list(spark: SparkSession, array: Any) -> Any:
    """A Java array as a Java list. Py4J cannot call Arrays.asList."""
    iterators = _commons(spark).IteratorUtils
    return iterators.toList(iterators.arrayIterator(array))


def _strings(spark: SparkSession, values: Any) -> list[str]:
    """A Java list, as text."""
    joined = spark._jvm.org.apache.commons.lang3.StringUtils.join(values, APART)  # type: ignore[union-attr]
    return joined.split(APART) if joined else []


def _commons(spark: SparkSession) -> Any:
    return spark._jvm.org.apache.commons.collections4  # type: ignore[union-attr]
