"""The two passes over text files: one that finds any fault, and one for the rows."""

import pickle
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from pipelines.sources.columns import Columns, Request, string_schema, widen
from pipelines.sources.failures import in_file
from pipelines.sources.files import Listing
from pipelines.sources.formats import is_zipped
from pipelines.sources.hadoop import File, read_chunks
from pipelines.sources.scans import spread
from pipelines.sources.snapshots import refuse_changed
from pipelines.sources.text.blocks import Block, Carried, Parser, ParserFor, Place, join_blocks
from pipelines.sources.text.decoding import UTF16_MARKS, pieces
from pipelines.sources.text.transport import block_bytes, path_of, raw_lines, refuse_lost_bytes, whole_files


@dataclass(frozen=True)
class Reading:
    """What the executors need to know. Files are keyed by their path."""

    files: dict[str, File]
    parser_for: ParserFor
    keys: Sequence[str]
    parsers: dict[str, Parser]  # of the files that Spark may cut into blocks
    carried: Carried = field(default_factory=dict)

    def reports(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """For each block, what is in it and how many bytes it has. If any is carried lines, for those only."""
        for place, chunks in block_bytes(batches, self.files):
            if place in self.carried or not self.carried:
                sizes: list[int] = []
                counted = _counted(chunks, sizes)
                block, cells = self._open(place, counted)
                deque(chain(cells, counted), maxlen=0)
                yield pa.record_batch([[pickle.dumps((place, replace(block, parser=None), sum(sizes)))]], ["report"])

    def rows(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for place, chunks in block_bytes(batches, self.files):
            block, cells = self._open(place, chunks)
            for columns in filter(None, cells):
                yield pa.record_batch([pa.array(column, pa.string()) for column in columns], self.keys)
            if block.fault:
                raise block.fault  # the file has changed since it was checked

    def _open(self, place: Place, chunks: Iterable[bytes]) -> tuple[Block, Iterator[Columns]]:
        path, offset = place
        block = Block(offset == 0, is_zipped(self.files[path]), self.parsers.get(path), self.carried.get(place, []))
        return block, block.read(chunks, self.parser_for, self.keys)


def read_rows(spark: SparkSession, listing: Listing, request: Request, parser_for: ParserFor) -> DataFrame | None:
    """The rows of these files, after a pass that finds any fault. None if no file names a column."""
    files = {path_of(file.uri): file for file in listing.files}
    parsers, has_utf16 = _large_files(spark, files, parser_for)
    reading = Reading(files, parser_for, sorted(request.keys), parsers)
    raw = raw_lines(spark, listing)
    raw = whole_files(raw) if has_utf16 else raw
    blocks, sizes = _check(raw, reading)
    refuse_changed(spark, listing.files)
    refuse_lost_bytes(files, sizes)
    carried = join_blocks(
        blocks, lambda wrong: _check(raw, replace(reading, carried=wrong))[0], lambda at: files[at].name
    )
    names = [name for place in sorted(blocks) for name in blocks[place].names]
    if not names:
        return None
    rows = raw.mapInArrow(replace(reading, carried=carried).rows, string_schema(len(reading.keys)))
    return widen(spread(rows, [block.lines for block in blocks.values()]), reading.keys, names)


def _large_files(spark: SparkSession, files: dict[str, File], parser_for: ParserFor) -> tuple[dict[str, Parser], bool]:
    """A parser for each file that Spark may cut, and whether any is UTF-16, in which a line feed byte may be text."""
    settings = spark._jsparkSession.sessionState().conf()
    whole = min(settings.filesMaxPartitionBytes(), settings.filesOpenCostInBytes())
    large = {path: file for path, file in files.items() if file.size > whole and not is_zipped(file)}
    with ThreadPoolExecutor(8) as pool:
        heads = dict(zip(large, pool.map(partial(_head, spark, parser_for), large.values()), strict=True))
    return {path: parser for path, (parser, _) in heads.items()}, any(wide for _, wide in heads.values())


def _head(spark: SparkSession, parser_for: ParserFor, file: File) -> tuple[Parser, bool]:
    chunks = read_chunks(spark, file.uri)
    start = next(chunks, b"")
    with in_file(file.name):
        return parser_for(next(pieces(chain([start], chunks), zipped=False), [])), start.startswith(UTF16_MARKS)


def _check(lines: DataFrame, reading: Reading) -> tuple[dict[Place, Block], Counter[str]]:
    """The first pass: the blocks, and the number of bytes that came from each file."""
    blocks, sizes = {}, Counter[str]()
    for row in lines.mapInArrow(reading.reports, "report binary").collect():
        place, block, size = pickle.loads(row.report)
        blocks[place] = block
        sizes[place[0]] += size
    return blocks, sizes


def _counted(chunks: Iterable[bytes], sizes: list[int]) -> Iterator[bytes]:
    for chunk in chunks:
        sizes.append(len(chunk))
        yield chunk
