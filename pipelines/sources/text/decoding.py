"""Bytes to lines of text, a bounded piece at a time."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from charset_normalizer import from_bytes

from pipelines.sources.failures import DAMAGED, FileFault
from pipelines.sources.formats import GZIP, check_signature

PIECE = 256 * 1024
MAX_ROW = 10 * 2**20
TOO_LONG = f"longer than {MAX_ROW >> 20} MB, the limit for one row. Export one row to a line, or use Parquet."
ENCODINGS = ["utf_8", "cp1254"]  # nearly any bytes are valid in the second, so it comes second
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
NOT_UTF16 = re.compile("[\ufffd\u0a00-\u0aff]")  # how half a character, or an 8-bit line feed, ends a UTF-16 file
TURKISH_IN_UTF8 = re.compile(b"|".join(letter.encode() for letter in "çğıöşüÇĞİÖŞÜ"))
SAVE_AGAIN = "Save the file again as UTF-8."


class ChunkFile(io.RawIOBase):
    """Chunks of bytes as a file."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self.chunks, self.rest = iter(chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.rest = self.rest or memoryview(next(self.chunks, b""))
        size = min(len(buffer), len(self.rest))
        buffer[:size], self.rest = self.rest[:size], self.rest[size:]
        return size


def pieces(chunks: Iterable[bytes], zipped: bool, at_start: bool = True) -> Iterator[list[str]]:
    """Runs of whole lines. A fault's line is counted from the start of the piece that would have come next."""
    stream: Any = io.BufferedReader(ChunkFile(chunks))
    if at_start and (start := stream.peek(4)):
        check_signature(start, GZIP if zipped else None)
    try:
        stream = gzip.GzipFile(fileobj=stream) if zipped else stream
        wide = at_start and stream.peek(2).startswith(UTF16_MARKS)
        text = io.TextIOWrapper(stream, "utf-16" if wide else "latin-1", "replace", newline="")  # latin-1 keeps bytes
        while piece := text.read(PIECE):
            piece += text.readline(MAX_ROW)
            lines = _lines(piece)
            if len(lines[-1]) > MAX_ROW:
                raise FileFault(f"is {TOO_LONG}", len(lines))
            if wide and NOT_UTF16.match(piece[-1]):
                raise FileFault(f"is cut short, or is not UTF-16 as the lines above it are. {SAVE_AGAIN}", len(lines))
            yield lines if wide or piece.isascii() else _lines(_decode(piece.encode("latin-1")))
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise FileFault(f"The gzip data {DAMAGED}") from None


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _decode(raw: bytes) -> str:
    """One bad byte would make a UTF-8 file pass for windows-1254, garbled. That is refused."""
    fitting = from_bytes(
        raw, steps=1, chunk_size=8, threshold=float("inf"), cp_isolation=ENCODINGS, preemptive_behaviour=False
    )
    match = min(fitting, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is not None and (match.encoding == "utf_8" or not TURKISH_IN_UTF8.search(raw)):
        return str(match)
    valid = re.split("[\udc80-\udcff]", raw.decode(errors="surrogateescape"), maxsplit=1)[0]
    fault = f"has bytes that are not UTF-8, and the file is not all windows-1254 either. {SAVE_AGAIN}"
    raise FileFault(fault, len(_lines(valid + "?")))
