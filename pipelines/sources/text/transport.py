"""Bringing the bytes of text files to the executors' Python, unchanged, through Spark's reader of lines."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, pairwise
from operator import itemgetter
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from kalbur.errors import InputError
from pipelines.sources.files import Listing
from pipelines.sources.hadoop import File
from pipelines.sources.scans import literal, strict_reader
from pipelines.sources.text.blocks import Place
from pipelines.sources.text.decoding import MAX_ROW, TOO_LONG

RAW_LINES = {
    "lineSep": "\n",
    "recursiveFileLookup": "true",
    # Spark makes a dozen copies of a line. Hadoop cuts or drops a longer one, which the count of bytes gives away.
    "mapreduce.input.linerecordreader.line.maxlength": str(MAX_ROW + 2 * 2**20),
    # Gzip is left to Python, so that those bytes can be counted too.
    "io.compression.codecs": "org.apache.hadoop.io.compress.PassthroughCodec",
    "io.compress.passthrough.extension": ".gz",
    "org.apache.hadoop.shaded.io.compress.passthrough.extension": ".gz",  # its name in the Hadoop that pip installs
}
MARK_BYTES = 3  # Hadoop drops UTF-8's byte-order mark
TASKS_PER_CORE = 4


def raw_lines(spark: SparkSession, listing: Listing) -> DataFrame:
    """Undecoded lines, in blocks that are the same in every job, even if the cluster grows or shrinks between them."""
    text = strict_reader(spark).options(**RAW_LINES).text(list(map(literal, listing.roots)))
    uri, offset = F.col("_metadata.file_path").alias("uri"), F.col("_metadata.file_block_start").alias("offset")
    lines = text.select(uri, offset, F.col("value").cast("binary").alias("line"))
    session = spark._jsparkSession
    full_blocks = sum(file.size for file in listing.files) // session.sessionState().conf().filesMaxPartitionBytes()
    tasks = full_blocks + TASKS_PER_CORE * spark.sparkContext.defaultParallelism  # not one for every 32 tiny files
    fixed = lines.coalesce(tasks)._jdf
    return DataFrame(session.createDataFrame(fixed.rdd(), fixed.schema()), spark)


def whole_files(lines: DataFrame) -> DataFrame:
    """The same lines, with each file as one block in one task."""
    numbered = lines.withColumn("place", F.monotonically_increasing_id())
    ordered = numbered.repartition("uri").sortWithinPartitions("uri", "offset", "place")
    return ordered.select("uri", F.lit(0).cast("long").alias("offset"), "line")


def block_bytes(
    batches: Iterable[pa.RecordBatch], files: Mapping[str, File]
) -> Iterator[tuple[Place, Iterator[bytes]]]:
    """From batches of `raw_lines`, the bytes of each block of these files, which are keyed by `path_of`."""
    for place, chunks in groupby(_chunks(batches), itemgetter(0)):
        if file := files.get(place[0]):  # Spark also lists bookkeeping files, and any that came since
            yield place, _cut(map(itemgetter(1), chunks), file.size)


def refuse_lost_bytes(files: Mapping[str, File], arrived: Mapping[str, int]) -> None:
    for path, file in files.items():
        if arrived[path] < file.size - MARK_BYTES:
            raise InputError(f"In {file.name}, a line is {TOO_LONG}")


def path_of(uri: str) -> str:
    """Without the scheme and host, which Spark and Hadoop spell differently."""
    return re.sub(r"^[\w+.-]+:(//[^/]*)?", "", uri)


def _chunks(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[Place, bytes]]:
    """The files' bytes again, in pieces, each with its file and block."""
    for batch in batches:
        ends = {end for name in ("uri", "offset") for end in pc.run_end_encode(batch[name]).run_ends.to_pylist()}
        lines = batch["line"].to_numpy(zero_copy_only=False)
        for start, end in pairwise([0, *sorted(ends)]):
            place = path_of(unquote(batch["uri"][start].as_py())), batch["offset"][start].as_py()
            yield place, b"\n".join([*lines[start:end], b""])


def _cut(chunks: Iterable[bytes], size: int) -> Iterator[bytes]:
    """Without the line feed that was added to the last line, if the file has none there."""
    for chunk in chunks:
        yield chunk[: max(size, 0)]
        size -= len(chunk)
