"""Parsing a file in blocks, so that one with line breaks inside its cells is still read in parallel.

A block cannot tell whether it begins inside a quoted cell. It is parsed as if it did not, and again if the block
before it turns out to end inside one. The first block of a file is always right, so each round settles the next one
at least, and usually all. What is accepted is exactly what one parser would find, reading from the file's start.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, Protocol

from kalbur.errors import InputError
from pipelines.sources.columns import Columns
from pipelines.sources.failures import FileFault, in_file
from pipelines.sources.text.decoding import MAX_ROW, pieces

MAX_COLUMNS = 10_000
BAD_QUOTE = (
    'starts a row with a quote that is never closed, or is closed in mid-cell. Put the whole cell in "quotes" '
    f'and double ("") each quote inside it. A row may take {MAX_ROW >> 20} MB.'
)

Place = tuple[str, int]  # a file, and the offset of a block in it
Carried = dict[Place, list[str]]  # the lines of a row that a block must finish


class Parsed(NamedTuple):
    columns: Columns  # one for each key
    names: Iterable[str]  # of all the columns seen
    unfinished: list[str]  # the last lines, if they end inside a quoted cell


class Parser(Protocol):
    """Parses lines that begin at the start of a row."""

    @property
    def header_lines(self) -> int: ...

    def parse(self, lines: list[str], keys: Sequence[str]) -> Parsed: ...


ParserFor = Callable[[list[str]], Parser]  # from a file's first lines


@dataclass
class Block:
    """The whole of a small file or a part of a large one, and what has been found in it so far."""

    at_start: bool = True
    zipped: bool = False
    parser: Parser | None = None
    unfinished: list[str] = field(default_factory=list)  # at first, what the block before it left
    lines: int = 0
    names: dict[str, None] = field(default_factory=dict)
    fault: FileFault | None = None  # the first one, with its line counted from the block's start

    def read(self, chunks: Iterable[bytes], parser_for: ParserFor, keys: Sequence[str]) -> Iterator[Columns]:
        """The cells, a piece at a time. A fault is noted, not raised."""
        try:
            for lines in pieces(chunks, self.zipped, self.at_start):
                if self.at_start and not self.lines:
                    self.parser = self.parser or parser_for(lines)
                    self.lines, lines = self.parser.header_lines, lines[self.parser.header_lines :]
                yield self._parse(lines, keys)
                if self.fault and self.at_start:
                    return
        except InputError as error:
            self._note(error, self.lines)

    def _parse(self, lines: list[str], keys: Sequence[str]) -> Columns:
        """After a fault, start afresh: if the block began inside a cell, its end still tells where the next begins."""
        assert self.parser, "a block that does not start its file is given a parser"
        above, carried = self.lines - len(self.unfinished), self.unfinished
        self.lines, self.unfinished = self.lines + len(lines), []
        try:
            columns, names, unfinished = self.parser.parse(carried + lines, keys)
            if sum(map(len, unfinished)) > MAX_ROW:
                raise FileFault(BAD_QUOTE, len(carried) + len(lines) - len(unfinished) + 1)
            self.names |= dict.fromkeys(names)
            if len(self.names) > MAX_COLUMNS:
                self.names = {}
                raise FileFault(f"There are over {MAX_COLUMNS:,} columns. Export fewer.")
        except InputError as error:
            self._note(error, above)
            return []
        self.unfinished = unfinished
        return columns

    def _note(self, error: InputError, above: int) -> None:
        self.fault = self.fault or (error.below(above) if isinstance(error, FileFault) else FileFault(str(error)))


def join_blocks(
    blocks: dict[Place, Block], parse_again: Callable[[Carried], Mapping[Place, Block]], name: Callable[[str], str]
) -> Carried:
    """Update `blocks`, which were parsed with nothing carried, until each goes on from the last. Raises any fault."""
    carried: Carried = {}
    while True:
        wrong: Carried = {}
        for path, places in groupby(sorted(blocks), itemgetter(0)):
            with in_file(name(path)):
                wrong |= _wrong_starts([(place, blocks[place]) for place in places], carried)
        if not wrong:
            return carried
        carried |= wrong
        blocks |= parse_again(wrong)


def _wrong_starts(file: Sequence[tuple[Place, Block]], carried: Carried) -> Carried:
    wrong: Carried = {}
    lines, left = 0, list[str]()
    for place, block in file:
        if carried.get(place, []) != left:
            wrong[place] = left
        if block.fault and not wrong:
            raise block.fault.below(lines)
        lines, left = lines + block.lines, block.unfinished
    if left and not wrong:
        raise FileFault(BAD_QUOTE, lines - len(left) + 1)
    return wrong
