"""Finding the header among the first rows of a CSV file or a sheet, and taking cells by it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kalbur.errors import InputError
from pipelines.sources.columns import Request, find, key, require

HEADER_ROWS = 50
NAME_LIKE = re.compile(r"[^\W\d][\w.()/-]{0,29}( [\w.()/-]{1,20}){0,2}")


@dataclass(frozen=True)
class Header:
    """A row that may be the header."""

    line: int  # the last one, if a name holds a line break
    names: Sequence[str]
    separator: str = ""

    @property
    def width(self) -> int:
        return sum(bool(name.strip()) for name in self.names)

    def matches(self, wanted: Iterable[str]) -> int:
        return len(set(map(key, wanted)) & set(map(key, self.names)))

    def places(self, keys: Sequence[str]) -> list[int | None]:
        """Where each of these columns is in a row."""
        found = [find(wanted, self.names) for wanted in keys]
        return [None if name is None else self.names.index(name) for name in found]

    def is_data(self, cells: Sequence[str]) -> bool:
        """False for an empty row, and for the header again, where exports were joined end to end."""
        if not "".join(cells).strip():
            return False
        repeated = len(cells) == len(self.names) > 1 and cells[-1] == self.names[-1]
        return not (repeated and list(map(key, cells)) == list(map(key, self.names)))


def pick(cells: Sequence[str], places: Sequence[int | None]) -> list[str | None]:
    """The cells at these places. An empty or missing one is null."""
    return [(cells[place] or None) if place is not None and place < len(cells) else None for place in places]


def holds_columns(row: Header, request: Request) -> bool:
    """Whether this row names every required column."""
    return row.matches(request.columns) == len(set(map(key, request.columns)))


def choose_header(rows: Sequence[Header], request: Request) -> Header:
    """The first of these rows that names every required column."""
    fitting = sorted((row for row in rows if holds_columns(row, request)), key=lambda row: (row.line, -len(row.names)))
    if not fitting:
        raise _no_header(rows, request)
    first = fitting[0]
    if first.width == 1 and (wider := next((row for row in fitting if row.width > 1), None)):
        raise InputError(f"Line {first.line} and line {wider.line} could both be the header. Remove the other one.")
    require(request.columns, first.names)
    return first


def _no_header(rows: Sequence[Header], request: Request) -> InputError:
    """List the likeliest row's names, unless that row may be data, which no message quotes."""
    best = max(rows, key=lambda row: (row.matches(request.columns), row.width, -row.line), default=Header(0, ()))
    names = [name.strip() for name in best.names if name.strip()]
    known = best.matches(request.columns) > 0
    if names and not re.search(r"\d{5}|@", " ".join(names)) and (known or all(map(NAME_LIKE.fullmatch, names))):
        require(request.columns, names)
    return InputError(
        f"None of the first {HEADER_ROWS} rows is a header with the columns {', '.join(request.columns)}. "
        "Add one, or correct the names in the config. If the file is of another format, rename it."
    )
