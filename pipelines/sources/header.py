"""Finding the header among the first rows of a CSV file or a sheet, and taking cells by it."""

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from kalbur.errors import InputError
from kalbur.text import fold, mask, mask_identifiers
from pipelines.sources.columns import Columns, Request, find, key, require
from pipelines.sources.failures import FileFault

HEADER_ROWS = 50
MAX_NAME = 200
LINED_UP = 0.8
NAME_LIKE = re.compile(r"[^\W\d][\w.()/-]{0,29}( [\w.()/-]{1,20}){0,2}")
# How the name of a column ends, folded. A short row of data seldom does.
COLUMN_NAME = re.compile(
    r"(\w+\W+){0,2}(id|no|numarasi|kodu?|metin|metni|yorumu?|aciklama(si)?|mesaji?|ileti(si)?|icerik|icerigi|detayi?|"
    r"basli[kg]i?|konu(su)?|etiketi?|sinifi?|kategori(si)?|birimi?|departmani?|duygu(su)?|durumu?|puani?|turu?|tipi?|"
    r"tarihi?|soyadi?|text|review|comment|message|description|content|body|title|subject|label|class|category|"
    r"sentiment|topic|type|date|name|feedback|sikayeti|talebi|gorusu|basvurusu|sorusu|sonuc|"
    r"mudurluk|kanali?)\W*"
)
PROSE_WORDS = 3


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
    likely = [row for row in rows if _heads(row, _data_under(row, rows))]
    best = max(likely, key=lambda row: (row.width, -row.line), default=None)
    above = [row for row in rows if best and row.separator == best.separator and row.line < best.line]
    if best is None or _is_among_data(best, above):
        raise FileFault(
            f"None of the first {HEADER_ROWS} rows is a header. Add a first row that names the columns, "
            "such as `metin` and `etiket`."
        )
    return best


def _data_under(row: Header, rows: Sequence[Header]) -> list[Sequence[str]]:
    under = (other for other in rows if other.separator == row.separator and other.line > row.line)
    return [other.names for other in under if row.is_data(other.names)]


def _is_among_data(row: Header, above: Sequence[Header]) -> bool:
    """Whether a row above is as wide. Over a single column that may be a title, so there the name decides."""
    may_have_title = row.width == 1 and any(map(_is_column_name, row.names))
    return not may_have_title and any(other.width >= row.width for other in above)


def _is_column_name(name: str) -> bool:
    return len(name) <= MAX_NAME and bool(COLUMN_NAME.fullmatch(fold(key(name)).replace("_", " ")))


def _reads_as_data(row: Header, data: Sequence[Sequence[str]]) -> bool:
    """Whether it has a sentence above sentences, or personal data, and nothing shows that it is a header.

    A usual name for a column shows that, and so do words above a column of numbers or dates.
    """
    has_sentence = any(len(name.split()) > PROSE_WORDS for name in row.names)
    # Beside a sentence, "Sipariş Durumu" may be a label, so there only a name of one word counts.
    if any(_is_column_name(name) for name in row.names if not has_sentence or len(name.split()) == 1):
        return False
    is_suspect = has_sentence
    for place, name in enumerate(row.names):
        values = [cells[place] for cells in data if place < len(cells) and cells[place].strip()]
        words = [len(re.findall(r"[^\W\d]{2,}", value)) for value in values]
        is_prose = sum(words) >= PROSE_WORDS * len(values)
        is_numbers = not is_prose and all(re.search(r"\d", value) for value in values)
        if is_numbers and name.strip() and not re.search(r"\d", name):
            return False
        is_suspect = is_suspect or (is_prose and len(name.split()) > 1) or _is_personal(name)
    return is_suspect


def _is_personal(name: str) -> bool:
    """A first name alone may head an annotator's column."""
    return not name.strip().isalpha() and mask(name) != name


def _heads(row: Header, data: Sequence[Sequence[str]]) -> bool:
    names = [name.strip() for name in row.names if name.strip()]
    if not names or not all(
        len(name) <= MAX_NAME and re.search(r"[^\W\d]|#", name) and mask_identifiers(name) == name for name in names
    ):
        return False
    if _reads_as_data(row, data):
        return False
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
    may_be_data = re.search(r"\d{5}|@", " ".join(names)) or _reads_as_data(best, _data_under(best, rows))
    if names and not may_be_data and (known or all(map(NAME_LIKE.fullmatch, names))):
        require(request.columns, names)
    return InputError(
        f"None of the first {HEADER_ROWS} rows is a header with the columns {', '.join(request.columns)}. "
        "Add one, or correct the names in the config. If the file is of another format, rename it."
    )
