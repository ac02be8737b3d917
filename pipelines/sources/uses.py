"""What a condition takes each column of text for, as Spark's plan for it shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame

from pipelines.sources.columns import SQL_QUOTED

ISO_MOMENT = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:[\d:.Z+-]+)?"
LITERAL = rf"""(?:-?\d{{1,15}}(?![\w.])|['"]{ISO_MOMENT}['"])"""
BEFORE_COMPARED = rf"[<>=]|\bbetween|\band|(?:^|\(|\bor|\bnot)(?=\s*{LITERAL}\s*[<>=!])"
IN_NUMBERS = r"(?P<listed>`[^`]+`|\b(?!not\b)\w+)(?=\s+(?:not\s+)?in\s*\((?:\s*-?\d{1,15}(?:\.\d+)?\s*,?)++\))"
COMPARED = re.compile(rf"(?i)(?P<before>{BEFORE_COMPARED})\s*(?P<literal>{LITERAL})|{IN_NUMBERS}|{SQL_QUOTED}")

# In the plan, each column is replaced by \x01 and its place.
COLUMN = r"\x01\d+"
OPERAND = rf"({COLUMN}|(?:trim|coalesce|greatest|least)\([^()]*\))"
AS_NUMBER = rf"\bcast\({OPERAND} as (?:double|float|decimal|\w*int)"
AS_DATE = rf"\bcast\({OPERAND} as (?:date|timestamp)"
AS_ISO_TEXT = rf"{OPERAND}(?: [<>=]+ | IN \(| INSET | LIKE |, )\d{{4}}-\d\d"
IN_ORDER, EQUAL = (rf"{OPERAND} {sign} {OPERAND}" for sign in ("[<>]=?", "(?:=|<=>)"))
ANY_DATE, GIVEN_FORM = r" as (?:date|timestamp)|\d{4}-\d\d", r"gettimestamp|unix_timestamp"


@dataclass(frozen=True)
class Uses:
    condition: str  # with a type for each number and date in it
    numbers: list[str]
    dates: list[str]
    iso_texts: list[str]  # compared with text such as '2026-02%'
    near_dates: list[str]  # on their way to a date, through some other function
    paired: list[str]  # compared with another column, in a way that their spelling decides


def find_uses(frame: DataFrame, where: str) -> Uses:
    condition = COMPARED.sub(_with_type, where)
    tests = _tests(frame, condition)

    def columns(use: str, within: list[str] = tests) -> list[str]:
        found = " ".join(match[0] for test in within for match in re.finditer(use, test))
        return [frame.columns[int(place[1:])] for place in dict.fromkeys(re.findall(COLUMN, found))]

    dates, iso_texts = columns(AS_DATE), columns(AS_ISO_TEXT)
    dated = [test for test in tests if re.search(ANY_DATE, test) and not re.search(GIVEN_FORM, test)]
    near_dates = columns(COLUMN, [re.sub(f"{AS_NUMBER}|{AS_DATE}|{AS_ISO_TEXT}", "", test) for test in dated])
    paired = columns(IN_ORDER) + [name for name in columns(EQUAL) if name in dates + iso_texts]
    return Uses(condition, columns(AS_NUMBER), dates, iso_texts, near_dates, paired)


def _with_type(found: re.Match[str]) -> str:
    """Spark casts text to the type of what it is compared with, so 4 becomes a double and a date a timestamp."""
    if found["listed"]:
        return f"({found['listed']} + 0D)"
    if not (literal := found["literal"]):
        return found[0]
    return f"{found['before']} {literal}D" if literal[-1].isdigit() else f"{found['before']} timestamp {literal}"


def _tests(frame: DataFrame, condition: str) -> list[str]:
    """The parts of the condition that AND, OR and NOT join."""
    plan = frame.sparkSession.createDataFrame([], frame.schema).where(condition)._jdf.queryExecution().optimizedPlan()
    tests = list(_parts(plan.condition())) if plan.nodeName() == "Filter" else []
    for place, name in sorted(enumerate(frame.columns), key=lambda column: -len(column[1])):
        tests = [re.sub(rf"{re.escape(name)}#\d+", f"\x01{place}", test) for test in tests]
    return tests


def _parts(expression: Any) -> Iterator[str]:
    if expression.nodeName() not in ("And", "Or", "Not"):
        yield expression.toString()
        return
    children = expression.children()
    for number in range(children.size()):
        yield from _parts(children.apply(number))
