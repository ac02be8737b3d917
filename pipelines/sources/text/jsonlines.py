"""JSON Lines files. Values are read as text, so that no row's spelling depends on another row."""

import json
import re
from collections.abc import Sequence
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from pipelines.sources.columns import Columns, Request, find, string_schema, widen
from pipelines.sources.failures import FileFault
from pipelines.sources.files import Listing
from pipelines.sources.text.blocks import Parsed
from pipelines.sources.text.passes import read_rows

MAX_DEPTH = 200
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep. Export flatter objects."
ZERO_FRACTION = re.compile(r"\.0+$")  # pandas writes 1 as 1.0 on the nights when another row's value is missing
LONE_SURROGATE = re.compile("[\ud800-\udfff]")
ONE_PER_LINE = "Write one whole {...} object on each line; `jq -c '.[]'` turns a JSON array into that."
DECODER = json.JSONDecoder(
    parse_int=str, parse_float=lambda number: ZERO_FRACTION.sub("", number), parse_constant=lambda _: None, strict=False
)


class JsonParser:
    """Reads one object from each line."""

    header_lines = 0

    def parse(self, lines: list[str], keys: Sequence[str]) -> Parsed:
        columns: Columns = [[] for _ in keys]
        shapes: dict[tuple[str, ...], list[str | None]] = {}
        for number, written in enumerate(lines, 1):
            if not (line := written.removeprefix("\ufeff")).strip():
                continue
            record = _object(line, number)
            if (shape := tuple(record)) not in shapes:
                shapes[shape] = [find(wanted, shape) for wanted in keys]
            for column, name in zip(columns, shapes[shape], strict=True):
                column.append(None if name is None else _text(record[name], line, name, number))
        return Parsed(columns, [_valid(name) for shape in shapes for name in shape], [])


def read(spark: SparkSession, listing: Listing, request: Request) -> DataFrame:
    """All the files as one frame, with the keys of any line as its columns."""
    if (frame := read_rows(spark, listing, request, parser_for)) is not None:
        return frame
    keys = sorted(request.keys)
    return widen(spark.createDataFrame([], string_schema(len(keys))), keys, keys)


def parser_for(lines: list[str]) -> JsonParser:
    return JsonParser()


def _object(line: str, number: int) -> dict[str, Any]:
    try:
        record = DECODER.decode(line)
    except json.JSONDecodeError as error:
        raise FileFault(f"is not valid JSON at character {error.pos + 1}. {ONE_PER_LINE}", number) from None
    except RecursionError:
        raise FileFault(TOO_DEEP, number) from None
    if not isinstance(record, dict):
        raise FileFault(f"is not a JSON object. {ONE_PER_LINE}", number)
    if len(line) > 2 * MAX_DEPTH and line.count("{") + line.count("[") > MAX_DEPTH and _is_too_deep(record):
        raise FileFault(TOO_DEEP, number)
    return record


def _is_too_deep(record: dict[str, Any]) -> bool:
    level: list[Any] = [record]
    for _ in range(MAX_DEPTH):
        values = (value for parent in level for value in (parent.values() if isinstance(parent, dict) else parent))
        level = [value for value in values if isinstance(value, dict | list)]
    return bool(level)


def _text(value: Any, line: str, name: str, number: int) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        try:  # read again, so that the numbers inside it stay numbers
            value = json.dumps(json.loads(line, strict=False)[name], ensure_ascii=False)
        except ValueError:
            raise FileFault("has a number of thousands of digits. Export it as a string.", number) from None
    return _valid(value) if "\\u" in line else value


def _valid(text: str) -> str:
    return LONE_SURROGATE.sub("\ufffd", text)
