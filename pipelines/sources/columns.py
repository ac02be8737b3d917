"""Matching the column names in a config with those in a source."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from kalbur.errors import InputError, suggest
from kalbur.text import lower

SQL_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`((?:``|[^`])+)`"""
SQL_TOKEN = re.compile(rf"{SQL_QUOTED}|(\w+)")

Columns = list[list[str | None]]  # the cells of each column, as a text format or a sheet gives them


@dataclass(frozen=True)
class Request:
    """What is wanted from a source."""

    columns: tuple[str, ...]
    optional: tuple[str, ...] = ()
    where: str | None = None

    @property
    def keys(self) -> frozenset[str]:
        """The keys of all the columns whose values may be needed."""
        return frozenset(map(key, (*self.columns, *self.optional, *names_in(self.where or ""))))


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """What two spellings of one name share. The four i's are one, as "ID" is both "id" and "ıd"."""
    return lower(tidy(name)).replace("ı", "i")


def tidy(name: str) -> str:
    """A name without stray spaces or byte-order marks."""
    return " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split())


def names_in(sql: str) -> list[str]:
    """The words of a SQL expression that could name a column."""
    return [name.replace("``", "`") or word for name, word in SQL_TOKEN.findall(sql) if name or word]


def find(wanted: str, names: Iterable[str]) -> str | None:
    """The one of `names` that means `wanted`, if any."""
    matches = [name for name in names if key(name) == key(wanted)]
    if len(matches) > 1:
        raise InputError(f"More than one column matches '{wanted}': {_listed(matches)}. Rename all but one.")
    return matches[0] if matches else None


def distinct_names(names: Sequence[str]) -> list[str]:
    """Those that a config can name: not blank, and not like another."""
    counts = Counter(map(key, names))
    return [name for name in names if key(name) and counts[key(name)] == 1]


def require(wanted: Iterable[str], names: Sequence[str]) -> None:
    """Refuse unless each wanted column is there, once."""
    for name in wanted:
        if find(name, names) is None:
            raise InputError(f"There is no column '{name}'. {choices(name, names)}")


def choices(wrong: str, names: Iterable[str]) -> str:
    """Sentences that list the columns that are there, and offer the nearest."""
    spelling = {key(name): tidy(name) for name in names if key(name)}
    offer = suggest(key(wrong), spelling)
    listed = f"The columns are: {_listed(spelling.values())}."
    return f"{listed} {offer if offer.endswith('?') else 'Use one of them in the config.'}"


def widen(frame: DataFrame, keys: Sequence[str], names: Iterable[str]) -> DataFrame:
    """Name a frame that has one column per key. Columns that were not read are null: messages list them."""
    read = dict(zip(keys, frame.columns, strict=True))
    spelling = {key(name): tidy(name) for name in names if key(name)}
    unread = F.lit(None).cast("string")
    return frame.select(*((frame[read[k]] if k in read else unread).alias(name) for k, name in spelling.items()))


def string_schema(width: int) -> str:
    """The schema of `width` text columns that have no names yet."""
    return ", ".join(f"c{place} string" for place in range(width))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)
