"""JSON Lines files. Values are read as text, so that no row's spelling depends on another row."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from pipelines.sources.columns import Request, find
from pipelines.sources.decoding import is_utf16
from pipelines.sources.failures import BrokenLineError
from pipelines.sources.files import Listing
from pipelines.sources.formats import check_signature
from pipelines.sources.lines import Cells, read_lines

MAX_NAMES = 10_000
ZERO_FRACTION = re.compile(r"\.0+$")  # pandas writes 1 as 1.0 on the nights when another row's value is missing
LONE_SURROGATE = re.compile("[\ud800-\udfff]")
ONE_PER_LINE = "Write one whole {...} object on each line; `jq -c '.[]'` turns a JSON array into that."
DECODER = json.JSONDecoder(
    parse_int=str, parse_float=lambda number: ZERO_FRACTION.sub("", number), parse_constant=lambda _: None, strict=False
)


@dataclass
class JsonParser:
    """Reads one object from each line."""

    file: str
    names: list[str] = field(default_factory=list)
    splittable: bool = True

    def rows(self, lines: Iterator[str], keys: Sequence[str], at_start: bool) -> Iterator[Cells]:
        shape: tuple[str, ...] = ()
        found: list[str | None] = [None] * len(keys)
        seen: set[str] = set()
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            record = _object(line, number)
            if tuple(record) != shape:
                shape = tuple(record)
                found = [find(wanted, shape) for wanted in keys]
                self.names += [_valid(name) for name in shape if name not in seen]
                seen.update(shape)
                if len(seen) > MAX_NAMES:
                    raise BrokenLineError(number, f"brings the file to over {MAX_NAMES:,} keys. Export fewer.")
            yield [None if name is None else _text(record[name], line, name) for name in found]


def read(spark: SparkSession, listing: Listing, request: Request) -> DataFrame:
    """All the files as one frame, with the keys of any line as its columns."""
    for file in listing.files:
        check_signature(file)
    parsers = [(file, JsonParser(file.name, splittable=not is_utf16(file.read(2)))) for file in listing.files]
    return read_lines(spark, parsers, request)


def _object(line: str, number: int) -> dict[str, Any]:
    try:
        record = DECODER.decode(line.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise BrokenLineError(number, f"is not valid JSON at character {error.pos + 1}. {ONE_PER_LINE}") from None
    except RecursionError:
        raise BrokenLineError(number, "is nested too deeply. Export flatter objects.") from None
    if not isinstance(record, dict):
        raise BrokenLineError(number, f"is not a JSON object. {ONE_PER_LINE}")
    return record


def _text(value: Any, line: str, name: str) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):  # read again, so that the numbers inside it stay numbers
        value = json.dumps(json.loads(line.removeprefix("\ufeff"), strict=False)[name], ensure_ascii=False)
    return _valid(value) if "\\u" in line else value


def _valid(text: str) -> str:
    return LONE_SURROGATE.sub("\ufffd", text)
