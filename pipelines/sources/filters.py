"""The `where` setting."""

import re

from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import DataFrame

from kalbur.errors import InputError
from pipelines.sources.columns import choices, key, names_in, quoted, tidy
from pipelines.sources.failures import first_line
from pipelines.sources.timestamps import sortable_dates

ISO_DATE = re.compile(r"""['"]\d{4}-\d\d""")
UNKNOWN_COLUMN = re.compile(r"UNRESOLVED_COLUMN.*? with name `(.+?)` cannot")
SPELLING = "Put text in 'single quotes', and names with spaces, dots or Turkish letters in `backticks`."


def apply_where(frame: DataFrame, where: str, typed: bool) -> DataFrame:
    """The rows that pass `where`, whose names match as loosely as the config's other names do."""
    mentioned = {key(name): name for name in names_in(where)}
    frame = frame.toDF(*(mentioned.get(key(name), tidy(name)) for name in frame.columns))
    try:
        if typed or not ISO_DATE.search(where):
            return frame.where(where)
        return _where_on_dates(frame, where, [name for name in frame.columns if key(name) in mentioned])
    except (AnalysisException, ParseException) as error:
        if unknown := UNKNOWN_COLUMN.search(str(error)):
            problem = f"names '{unknown[1]}', which is not a column. {choices(unknown[1], frame.columns)}"
        else:
            problem = f"is not a Spark SQL condition: {first_line(error)}."
        raise InputError(f"`where` {problem} {SPELLING}") from None


def _where_on_dates(frame: DataFrame, where: str, names: list[str]) -> DataFrame:
    """As text, '31.12.2020' is after '2026-01-01'. So the filter sees ISO spellings; the rows keep their own."""
    kept = frame.withColumns({f"{name} as written": quoted(name) for name in names})
    passing = kept.withColumns({name: sortable_dates(quoted(name)) for name in names}).where(where)
    return passing.select(*(quoted(f"{n} as written" if n in names else n).alias(n) for n in frame.columns))
