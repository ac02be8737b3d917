"""A sheet's merged cells, of which a workbook stores only the first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import IO, NamedTuple
from xml.parsers import expat

from openpyxl.utils.cell import range_boundaries


class Merged(NamedTuple):
    """A cell that spans several rows."""

    column: int  # its first, from 0
    first_line: int
    last_line: int


def merged_down(sheet_xml: IO[bytes]) -> list[Merged]:
    """The cells that span several rows. They are listed after the rows, and openpyxl's streaming reader skips them."""
    found = []

    def note(tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith("mergeCell"):
            column, first_line, _, last_line = range_boundaries(attributes["ref"])
            if last_line > first_line:
                found.append(Merged(column - 1, first_line, last_line))

    parser = expat.ParserCreate()
    parser.StartElementHandler = note
    parser.ParseFile(sheet_xml)
    return found


def filled_down(
    rows: Iterable[list[str]], merged: Iterable[Merged], take: Callable[[int, str], None]
) -> Iterator[list[str]]:
    """Give a merged cell's value to every row that it spans. A row with nothing of its own stays empty.

    `take` is told of the cells and characters that this adds, as a small file can stand for any number of them.
    """
    starting = defaultdict(list)
    for cell in merged:
        starting[cell.first_line].append(cell)
    spanning: dict[Merged, str] = {}
    for line, cells in enumerate(rows, 1):
        spanning = {cell: value for cell, value in spanning.items() if line <= cell.last_line}
        take(len(spanning), "cells")
        filled = cells
        if spanning and "".join(cells).strip():
            filled = cells + [""] * (max(cell.column for cell in spanning) + 1 - len(cells))
            take(len(filled) - len(cells), "cells")
            take(sum(map(len, spanning.values())), "characters")
            for cell, value in spanning.items():
                filled[cell.column] = value
        spanning |= {cell: cells[cell.column] for cell in starting.get(line, ()) if cell.column < len(cells)}
        yield filled
