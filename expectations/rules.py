"""Row rules. Each is a column that is null or a reason, so that all share one pass over the rows."""

from pyspark.sql import Column
from pyspark.sql import functions as F

MAX_CHARACTERS = 1_000_000
# Spaces, invisible characters, and the markup that an empty web form leaves behind.
BLANK = r"(?i)\A(?:[\s\p{Z}\p{Cc}\p{Cf}\uFE0F]++|&nbsp;|</?(?:p|br|div|span)\b[^<>]*+>)*+\z"


def is_blank(value: Column) -> Column:
    return value.isNull() | value.cast("string").rlike(BLANK)


def is_too_long(text: Column) -> Column:
    return F.length(text) > MAX_CHARACTERS


def text_reason(text: Column) -> Column:
    return F.when(is_too_long(text), "text too long").when(is_blank(text), "empty text")


def row_reason(*, text: Column, missing_id: Column, conflict: Column, unreadable_date: Column) -> Column:
    """The first rule that the row breaks."""
    return F.coalesce(
        F.when(missing_id, "missing id"),
        F.when(conflict, "conflict: different rows share this id"),
        F.when(unreadable_date, "unreadable updated_at"),
        text_reason(text),
    )
