"""Bytes to lines of text."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator

from charset_normalizer import from_bytes

from pipelines.sources.failures import BrokenLineError

ENCODINGS = ["utf_16", "utf_8", "cp1254"]  # nearly any bytes are valid in the last, so it comes last
SAMPLE_LINES = 20
TURKISH_IN_UTF8 = re.compile(b"|".join(letter.encode() for letter in "çğıöşüÇĞİÖŞÜ"))
SAVE_AGAIN = "Save the file again as UTF-8."


def is_utf16(start: bytes) -> bool:
    """Whether a file is UTF-16, which cannot be cut at a line feed byte: that may be half of any character."""
    return start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def encoding_of(chunk: bytes) -> str | None:
    """The encoding of some whole lines. None for ASCII, which does not tell."""
    if chunk.isascii():
        return None
    telling = [line for line in chunk.split(b"\n") if not line.isascii()][:SAMPLE_LINES]
    sample = chunk[:2] if is_utf16(chunk) else b"\n".join(telling)
    matches = from_bytes(sample, cp_isolation=ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    return min((match.encoding for match in matches), key=ENCODINGS.index, default="utf_8")


def decode_lines(chunks: Iterable[bytes]) -> Iterator[str]:
    """The lines of chunks that each end in a line feed byte. Bytes that do not fit the encoding are refused."""
    encoding, decoder = None, codecs.getincrementaldecoder("ascii")()
    done, unfinished = 0, ""
    for chunk in chunks:
        if encoding is None and (encoding := encoding_of(chunk)):
            decoder = codecs.getincrementaldecoder(encoding)()
        text = unfinished + _decode(chunk, decoder, encoding or "ascii", done)
        lines = io.StringIO(text if done else text.removeprefix("\ufeff"), newline="").readlines()
        unfinished = lines.pop() if lines and not lines[-1].endswith("\n") else ""
        done += len(lines)
        yield from lines
    if unfinished:
        yield unfinished


def _decode(chunk: bytes, decoder: codecs.IncrementalDecoder, encoding: str, done: int) -> str:
    if encoding == "cp1254" and (stray := TURKISH_IN_UTF8.search(chunk)):
        line = done + chunk.count(b"\n", 0, stray.start()) + 1
        raise BrokenLineError(line, f"holds UTF-8, but the file also has bytes that are not UTF-8. {SAVE_AGAIN}")
    try:
        return decoder.decode(chunk)
    except UnicodeDecodeError as error:
        line = done + error.object[: error.start].decode(encoding, "ignore").count("\n") + 1
        fault = "has bytes that do not fit: a file must be all UTF-8, all UTF-16 or all windows-1254."
        raise BrokenLineError(line, f"{fault} {SAVE_AGAIN}") from None
