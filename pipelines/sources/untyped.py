"""A condition on a format without types, where each column is text that may stand for a number or a date.

Left to Spark, '4.5' > 4 and '4,5' > 4 are false, and '31.12.2020' > '2026-01-01' is true, all in silence.
"""

from functools import reduce
from operator import or_

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from kalbur.errors import InputError
from pipelines.names import named, quoted
from pipelines.sources.timestamps import MONTH_FIRST, NUMBER, parse_timestamp
from pipelines.sources.uses import ISO_MOMENT, Uses, find_uses

DECIMAL_COMMA = r"^\s*[+-]?(\d+|\d{1,3}(\.\d{3})+),\d+\s*$"
NOT_FINITE = r"(?i)^\s*[+-]?(nan|inf|infinity)\s*$"  # to Spark, each is a number
NO_NUMBER = (
    "`where` reads column '{name}' as numbers, but a value is not a number, or is one such as 1.250 that may be a "
    "thousand times larger. Export plain numbers, compare with 'text', or convert it: try_cast({sql} as double)."
)
NO_DATE = (
    "`where` reads column '{name}' as dates, but a value is not a date, or has the month first. "
    "Export dates as 2026-12-31 or 31.12.2026, or give their form: to_date({sql}, 'M/d/yyyy')."
)
HIDDEN_DATE = (
    "`where` passes column '{name}' through a function, and its dates are not written as 2026-12-31. "
    "Export them so, or convert them first: timestamp({sql}), or to_date({sql}, 'dd.MM.yyyy')."
)
PAIRED = (
    "`where` compares column '{name}' with another, and in this file both are text. "
    "Say what they hold, on each side: timestamp({sql}) or double({sql})."
)


def where_on_text(frame: DataFrame, where: str) -> DataFrame:
    """The rows that pass `where`, with their values as they were written."""
    uses = find_uses(frame, where)
    not_iso = [name for name in dict.fromkeys(uses.dates + uses.iso_texts) if not _is_all_iso(frame, name)]
    _refuse_unclear(frame, uses, not_iso)
    respelled = {name: _plain_number(name) for name in uses.numbers} | {n: _iso_date(frame, n) for n in not_iso}
    return where_respelled(frame, uses.condition, respelled)


def where_respelled(frame: DataFrame, where: str, respelled: dict[str, Column]) -> DataFrame:
    """The rows that pass `where` when some columns are `respelled`, with their values as they were written."""
    kept = frame.withColumns({f"{name} as written": named(name) for name in respelled})
    passing = kept.withColumns(respelled).where(where)
    return passing.select(*(named(f"{n} as written" if n in respelled else n).alias(n) for n in frame.columns))


def _is_all_iso(frame: DataFrame, name: str) -> bool:
    """Then Spark reads the column rightly by itself, and several times as fast."""
    return frame.where(_is_unreadable(name, _iso_moment(name))).isEmpty()


def _iso_moment(name: str) -> Column:
    return F.when(named(name).rlike(f"^{ISO_MOMENT}$"), named(name).cast("timestamp"))


def _refuse_unclear(frame: DataFrame, uses: Uses, not_iso: list[str]) -> None:
    """Spark would take an unreadable value for null, and leave its row out."""
    faults = {(NO_NUMBER, name): _any_unclear_number(name) for name in uses.numbers}
    faults |= {(NO_DATE, name): _any_unclear_date(frame, name, name in uses.dates) for name in not_iso}
    faults |= {(HIDDEN_DATE, name): _any_other_date(frame, name) for name in uses.near_dates}
    faults |= {(PAIRED, name): F.bool_or(_is_unreadable(name, _iso_moment(name))) for name in uses.paired}
    verdicts = frame.agg(*faults.values()).collect()[0] if faults else ()
    for (message, name), is_unclear in zip(faults, verdicts, strict=True):
        if is_unclear:
            raise InputError(message.format(name=name, sql=quoted(name)))


def _plain_number(name: str) -> Column:
    text = named(name)
    return F.when(text.rlike(DECIMAL_COMMA), F.translate(text, ",.", ".")).when(~text.rlike(NOT_FINITE), text)


def _iso_date(frame: DataFrame, name: str) -> Column:
    """A date of any spelling as ISO text. Other values, such as a number that is no time of ours, stay as they are."""
    text, moment = named(name), parse_timestamp(frame, name)
    is_date = ~F.trim(text).rlike(NUMBER) | F.year(moment).between(1971, 2099)
    return F.coalesce(F.when(is_date, F.regexp_replace(moment.cast("string"), " 00:00:00$", "")), text)


def _any_unclear_number(name: str) -> Column:
    """1.250 is clear only if another value, such as 4.5, shows that this column's dot is a decimal point."""
    text, faults = F.trim(named(name)), [F.bool_or(_is_unreadable(name, _plain_number(name).cast("double")))]
    for mark in ".,":
        may_group = text.rlike(rf"^[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$")
        faults.append(F.bool_or(may_group) & ~F.bool_or(text.rlike(rf"[{mark}]\d+$") & ~may_group))
    return reduce(or_, faults)


def _any_unclear_date(frame: DataFrame, name: str, only_dates: bool) -> Column:
    unclear = named(name).rlike(MONTH_FIRST)
    return F.bool_or(
        unclear | _is_unreadable(name, _iso_date(frame, name).cast("timestamp")) if only_dates else unclear
    )


def _any_other_date(frame: DataFrame, name: str) -> Column:
    text = F.trim(named(name))
    spelled = ~text.rlike(NUMBER) & ~text.rlike(r"^\d{4}-\d\d-\d\d") & parse_timestamp(frame, name).isNotNull()
    return F.bool_or(spelled | text.rlike(MONTH_FIRST))


def _is_unreadable(name: str, value: Column) -> Column:
    """A cell with no digit, such as n/a, is only missing."""
    return named(name).rlike(r"\p{Nd}") & value.isNull()
