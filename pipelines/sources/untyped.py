"""A condition on a format without types, where each column is text that may stand for a number or a date.

Left to Spark, '4.5' > 4 and '4,5' > 4 are false, and '31.12.2020' > '2026-01-01' is true, all in silence.
"""

import re
from functools import reduce
from operator import or_

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from kalbur.errors import InputError
from pipelines.names import named, quoted
from pipelines.sources.columns import SQL_QUOTED
from pipelines.sources.timestamps import MONTH_FIRST, NUMBER, parse_timestamp

ISO_MOMENT = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:[\d:.Z+-]+)?"
LITERAL = rf"""(?:-?\d{{1,15}}(?![\w.])|['"]{ISO_MOMENT}['"])"""
BEFORE_COMPARED = rf"[<>=]|\bbetween|\band|(?:^|\(|\bor|\bnot)(?=\s*{LITERAL}\s*[<>=!])"
COMPARED = re.compile(rf"(?i)(?P<before>{BEFORE_COMPARED})\s*(?P<literal>{LITERAL})|{SQL_QUOTED}")

# How Spark's plan shows the use of a column, once @0, @1 and so on stand for the columns.
OPERAND = r"(@\d+|(?:trim|coalesce)\([^()]*\))"
AS_NUMBER = rf"\bcast\({OPERAND} as (?:double|float|decimal|\w*int)"
AS_DATE = rf"\bcast\({OPERAND} as (?:date|timestamp)"
AS_ISO_TEXT = rf"{OPERAND}(?: [<>=]+ | IN \(| INSET | LIKE |, )\d{{4}}-\d\d"

DECIMAL_COMMA = r"^\s*[+-]?(\d+|\d{1,3}(\.\d{3})+),\d+\s*$"
NO_NUMBER = (
    "`where` reads column '{name}' as numbers, but a value is not a number, or is one such as 1.250 that may be a "
    "thousand times larger. Export plain numbers, compare with 'text', or convert it: try_cast({sql} as double)."
)
NO_DATE = (
    "`where` reads column '{name}' as dates, but a value is not a date, or has the month first. "
    "Export dates as 2026-12-31 or 31.12.2026, or give their form: to_date({sql}, 'M/d/yyyy')."
)


def where_on_text(frame: DataFrame, where: str) -> DataFrame:
    """The rows that pass `where`, with their values as they were written."""
    condition = COMPARED.sub(_with_type, where)
    numbers, dates, iso_texts = _columns_used(frame, condition, AS_NUMBER, AS_DATE, AS_ISO_TEXT)
    dates, iso_texts = ([name for name in names if not _is_all_iso(frame, name)] for names in (dates, iso_texts))
    _refuse_unclear(frame, numbers, dates)
    respelled = {name: _plain_number(name) for name in numbers} | {n: _iso_date(frame, n) for n in dates + iso_texts}
    kept = frame.withColumns({f"{name} as written": named(name) for name in respelled})
    passing = kept.withColumns(respelled).where(condition)
    return passing.select(*(named(f"{n} as written" if n in respelled else n).alias(n) for n in frame.columns))


def _with_type(found: re.Match[str]) -> str:
    """Spark casts text to the type of what it is compared with, so 4 becomes a double and a date a timestamp."""
    if not (literal := found["literal"]):
        return found[0]
    return f"{found['before']} {literal}D" if literal[-1].isdigit() else f"{found['before']} timestamp {literal}"


def _columns_used(frame: DataFrame, condition: str, *uses: str) -> list[list[str]]:
    """For each use, the columns that the condition puts to it."""
    alone = frame.sparkSession.createDataFrame([], frame.schema).where(condition)
    plan = alone._jdf.queryExecution().optimizedPlan().toString().replace("@", "")
    for place, name in sorted(enumerate(frame.columns), key=lambda column: -len(column[1])):
        plan = re.sub(rf"{re.escape(name)}#\d+", f"@{place}", plan)
    places = (re.findall(r"@(\d+)", " ".join(re.findall(use, plan))) for use in uses)
    return [[frame.columns[int(place)] for place in dict.fromkeys(found)] for found in places]


def _is_all_iso(frame: DataFrame, name: str) -> bool:
    """Then Spark reads the column rightly by itself, and several times as fast."""
    moment = F.when(named(name).rlike(f"^{ISO_MOMENT}$"), named(name).cast("timestamp"))
    return frame.where(_is_unreadable(name, moment)).isEmpty()


def _refuse_unclear(frame: DataFrame, numbers: list[str], dates: list[str]) -> None:
    """Spark would take an unreadable value for null, and leave its row out."""
    faults = {(NO_NUMBER, name): _any_unclear_number(name) for name in numbers}
    faults |= {(NO_DATE, name): _any_unclear_date(frame, name) for name in dates}
    verdicts = frame.agg(*faults.values()).collect()[0] if faults else ()
    for (message, name), is_unclear in zip(faults, verdicts, strict=True):
        if is_unclear:
            raise InputError(message.format(name=name, sql=quoted(name)))


def _plain_number(name: str) -> Column:
    text = named(name)
    return F.when(text.rlike(DECIMAL_COMMA), F.translate(text, ",.", ".")).otherwise(text)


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


def _any_unclear_date(frame: DataFrame, name: str) -> Column:
    return F.bool_or(_is_unreadable(name, _iso_date(frame, name).cast("timestamp")) | named(name).rlike(MONTH_FIRST))


def _is_unreadable(name: str, value: Column) -> Column:
    """A cell with no digit, such as n/a, is only missing."""
    return named(name).rlike(r"\p{Nd}") & value.isNull()
