"""The `where` setting."""

import re
from collections.abc import Collection

from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException, ParseException, PySparkException
from pyspark.sql import DataFrame

from kalbur.errors import InputError
from pipelines.names import named
from pipelines.sources.columns import choices, key, names_in, tidy
from pipelines.sources.failures import first_line
from pipelines.sources.untyped import where_on_text, where_respelled
from pipelines.sources.uses import find_uses

UNKNOWN_COLUMN = re.compile(r"UNRESOLVED_COLUMN.*? with name `(.+?)` cannot")
SPELLING = "Put text in 'single quotes', and names with spaces, dots or Turkish letters in `backticks`."


def apply_where(frame: DataFrame, where: str, typed: bool, partitions: Collection[str] = ()) -> DataFrame:
    """The rows that pass `where`, whose names match as loosely as the config's other names do.

    `partitions` has the keys of the columns that come from folder names.
    """
    mentioned = {key(name): name for name in names_in(where)}
    frame = frame.toDF(*(mentioned.get(key(name), tidy(name)) for name in frame.columns))
    folder_texts = [name for name, kind in frame.dtypes if kind == "string" and key(name) in partitions]
    try:
        passing = frame.where(where)  # so that an error quotes the condition as it was written
        if not typed:
            passing = where_on_text(frame, where)
        elif any(key(name) in mentioned for name in folder_texts):
            passing = _where_on_folders(frame, where, folder_texts)
        if re.search("(?i)rlike|regexp", where):
            _try_patterns(passing)
        return passing
    except (AnalysisException, ParseException) as error:
        if unknown := UNKNOWN_COLUMN.search(str(error)):
            problem = f"names '{unknown[1]}', which is not a column. {choices(unknown[1], frame.columns)}"
        else:
            problem = f"is not a Spark SQL condition: {first_line(error)}."
        raise InputError(f"`where` {problem} {SPELLING}") from None


def _where_on_folders(frame: DataFrame, where: str, folder_texts: Collection[str]) -> DataFrame:
    """Read a folder's text as a number where the condition uses it so. To Spark, '01' is not in (1, 2)."""
    numbers = [name for name in find_uses(frame, where).numbers if name in folder_texts]
    return where_respelled(frame, where, {name: named(name).cast("decimal(38, 12)") for name in numbers})


def _try_patterns(passing: DataFrame) -> None:
    """Spark compiles a regular expression only when it runs."""
    try:
        passing.isEmpty()
    except (Py4JJavaError, PySparkException) as error:
        if not re.search("PatternSyntaxException|INVALID_PARAMETER_VALUE.PATTERN", str(error)):
            raise
        raise InputError("`where` has a regular expression that Java cannot compile. Correct it.") from None
