"""The `where` setting."""

import re

from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException, ParseException, PySparkException
from pyspark.sql import DataFrame

from kalbur.errors import InputError
from pipelines.names import named
from pipelines.sources.columns import SQL_QUOTED, choices, key, names_in, tidy
from pipelines.sources.failures import first_line
from pipelines.sources.timestamps import refuse_month_first, sortable_dates

DATE_VALUE = re.compile(r"""(?i)['"]\d{4}-\d\d|current_date|current_timestamp|now\(""")
COMPARED_INTEGER = re.compile(rf"(?i){SQL_QUOTED}|((?:[<>=]|\bbetween|\band)\s*-?\d{{1,15}})(?![\w.])")
UNKNOWN_COLUMN = re.compile(r"UNRESOLVED_COLUMN.*? with name `(.+?)` cannot")
SPELLING = "Put text in 'single quotes', and names with spaces, dots or Turkish letters in `backticks`."


def apply_where(frame: DataFrame, where: str, typed: bool) -> DataFrame:
    """The rows that pass `where`, whose names match as loosely as the config's other names do."""
    mentioned = {key(name): name for name in names_in(where)}
    frame = frame.toDF(*(mentioned.get(key(name), tidy(name)) for name in frame.columns))
    try:
        passing = frame.where(where)
        if not typed:
            passing = _where_on_text(frame, where, [name for name in frame.columns if key(name) in mentioned])
        if re.search("(?i)rlike|regexp", where):
            _try_patterns(passing)
        return passing
    except (AnalysisException, ParseException) as error:
        if unknown := UNKNOWN_COLUMN.search(str(error)):
            problem = f"names '{unknown[1]}', which is not a column. {choices(unknown[1], frame.columns)}"
        else:
            problem = f"is not a Spark SQL condition: {first_line(error)}."
        raise InputError(f"`where` {problem} {SPELLING}") from None


def _try_patterns(passing: DataFrame) -> None:
    """Spark compiles a regular expression only when it runs."""
    try:
        passing.isEmpty()
    except (Py4JJavaError, PySparkException) as error:
        if not re.search("PatternSyntaxException|INVALID_PARAMETER_VALUE.PATTERN", str(error)):
            raise
        raise InputError("`where` has a regular expression that Java cannot compile. Correct it.") from None


def _where_on_text(frame: DataFrame, where: str, names: list[str]) -> DataFrame:
    """Compare text as its writer meant. To Spark, '4.5' > 4 is false and '31.12.2020' > '2026-01-01' is true."""
    condition = COMPARED_INTEGER.sub(lambda found: f"{found[2]}D" if found[2] else found[0], where)
    if not DATE_VALUE.search(where):
        return frame.where(condition)
    refuse_month_first(frame.select(*map(named, names)))
    kept = frame.withColumns({f"{name} as written": named(name) for name in names})
    passing = kept.withColumns({name: sortable_dates(named(name)) for name in names}).where(condition)
    return passing.select(*(named(f"{n} as written" if n in names else n).alias(n) for n in frame.columns))
