"""Finding the header among the first rows of a CSV file or a sheet, and taking cells by it."""

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from kalbur.errors import InputError
from kalbur.text import mask
from pipelines.sources.columns import Columns, Request, find, key, require
from pipelines.sources.failures import FileFault

HEADER_ROWS = 50
LINED_UP = 0.8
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

    def columns(self, rows: Sequence[Sequence[str]], keys: Sequence[str]) -> Columns:
        """The cells of these rows under each key. An empty or missing one is null."""
        found = [find(wanted, self.names) for wanted in keys]
        places = [sys.maxsize if name is None else self.names.index(name) for name in found]
        return [[(cells[place] or None) if place < len(cells) else None for cells in rows] for place in places]

    def is_data(self, cells: Sequence[str]) -> bool:
        """False for an empty row, and for the header again, where exports were joined end to end."""
        return bool("".join(cells).strip()) and not self._is_repeated(cells)

    def refuse_reordered(self, cells: Sequence[str], line: int) -> None:
        """For a row that is no data. Under a header in another order, each cell would land in the wrong column."""
        if self._is_repeated(cells) and list(map(key, cells)) != list(map(key, self.names)):
            raise FileFault("repeats the header in another order. Save each export as a file of its own.", line)

    def _is_repeated(self, cells: Sequence[str]) -> bool:
        may_be = len(cells) == len(self.names) > 1 and cells[-1] in self._spellings  # quick, as every row is asked
        return may_be and sorted(map(key, cells)) == sorted(map(key, self.names))

    @cached_property
    def _spellings(self) -> frozenset[str]:
        return frozenset(spell(name) for name in self.names for spell in (str, str.lower, str.upper, str.title))


def holds_columns(row: Header, request: Request) -> bool:
    """Whether this row names every required column."""
    return row.matches(request.columns) == len(set(map(key, request.columns)))


def choose_header(rows: Sequence[Header], request: Request) -> Header:
    """The first of these rows that names every required column. With none required, the likeliest."""
    if not request.columns:
        return guess_header(rows)
    fitting = sorted((row for row in rows if holds_columns(row, request)), key=lambda row: (row.line, -len(row.names)))
    if not fitting:
        raise _no_header(rows, request)
    first = fitting[0]
    if first.width == 1 and (wider := next((row for row in fitting if row.width > 1), None)):
        raise InputError(f"Line {first.line} and line {wider.line} could both be the header. Remove the other one.")
    require(request.columns, first.names)
    return first


def guess_header(rows: Sequence[Header]) -> Header:
    """The widest row of names that the rows under it line up with."""
    below = [[other for other in rows if other.separator == row.separator and other.line > row.line] for row in rows]
    likely = [row for row, under in zip(rows, below, strict=True) if _heads(row, [r for r in under if r.width])]
    best = max(likely, key=lambda row: (row.width, -row.line), default=None)
    above = [row for row in rows if best and row.separator == best.separator and row.line < best.line]
    if best is None or any(row.width >= best.width > 1 for row in above):  # then it is a row of data among others
        raise FileFault(f"None of the first {HEADER_ROWS} rows is a header. Add a first row that names the columns.")
    return best


def _heads(row: Header, under: Sequence[Header]) -> bool:
    names = [name.strip() for name in row.names if name.strip()]
    if not names or not all(
        len(name) <= 200 and re.search(r"[^\W\d]|#", name) and mask(name) == name for name in names
    ):
        return False
    data = [other.names for other in under if row.is_data(other.names)]
    recurs = any(name == cell != "" for cells in data for name, cell in zip(row.names, cells, strict=False))
    if not row.separator:  # a sheet, whose rows end at their last value
        return not recurs
    if len(row.names) == 1:  # unless the line holds a separator, which shows that the rest does not line up
        return not recurs and row.line == 1 and bool(NAME_LIKE.fullmatch(names[0]))
    return not recurs and sum(len(cells) >= len(row.names) for cells in data) >= LINED_UP * len(data)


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
