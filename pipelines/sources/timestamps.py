"""Dates as people write them, as timestamps. All of it is Spark columns."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DateType, NumericType, StringType, TimestampNTZType, TimestampType

from kalbur.errors import InputError
from pipelines.names import named

# Case is ignored, and Java then takes İ, I, ı and i for one letter.
MONTHS = (
    "oca(?:k)?|jan(?:uary)?",
    "[şs]ub(?:at)?|feb(?:ruary)?",
    "mar(?:t|ch)?",
    "nis(?:an)?|apr(?:il)?",
    "may(?:is)?",
    "haz(?:iran)?|june?",
    "tem(?:muz)?|july?",
    "a[ğg]u(?:stos)?|aug(?:ust)?",
    "eyl(?:[üu]l)?|sep(?:tember)?",
    "eki(?:m)?|oct(?:ober)?",
    "kas(?:im)?|nov(?:ember)?",
    "ara(?:lik)?|dec(?:ember)?",
)
WEEKDAY = "pazartesi|sali|[çc]ar[şs]amba|per[şs]embe|cumartesi|cuma|pazar|pzt|sal|[çc]ar|per|cum|cmt|paz"
TO_ISO = (
    (rf"(?iu),? (?:{WEEKDAY})(?=,| |$)", ""),
    *((rf"(?iu)^(\d\d?)[ ./-](?:{names})\.?[ ./-]", f"$1.{month}.") for month, names in enumerate(MONTHS, 1)),
    (r"^(\d\d?[./]\d\d?[./])(\d\d)(?!\d)", "$120$2"),
    (r"^(\d\d?)[./-](\d\d?)[./-](\d{4})(?!\d)", "$3-$2-$1"),
    (r"^(\d{4})[./](\d\d?)[./](\d\d?)", "$1-$2-$3"),
    (r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)", "$1-$2-$3 $4:$5:$6"),
    (r"^([\d-]+)(?:,| -)?[ T](\d\d?)[.:](\d\d)(?:[.:](\d\d))?", "$1 $2:$3:0$4"),
    (r":0(\d\d)(?!\d)", ":$1"),
    (r"(:\d\d),(\d)", "$1.$2"),
)
ISO = r"^\d{4}-\d\d?-\d\d?([ T]|$)"
NUMBER = r"^-?\d+([.,]\d+)?([eE][+-]?\d+)?$"
MONTH_FIRST = r"(?i)^\s*(0?[1-9]|1[0-2])([/-](1[3-9]|2\d|3[01])[/-]\d\d|/\d\d?/\d+ .*[AP]M)"
FIRST_DATE, LAST_DATE = 1971_00_00, 2100_00_00  # as epoch seconds these are in 1970, so smaller numbers stay earlier
EXCEL_2000, EXCEL_2100, EXCEL_1970 = 36_526, 73_051, 25_569  # each year's first day, as Excel counts


def parse_timestamp(frame: DataFrame, name: str) -> Column:
    """The column `name` as a timestamp: null where it is blank or unreadable."""
    column = named(name)
    kind = frame.select(column).schema[0].dataType
    if isinstance(kind, TimestampType | TimestampNTZType | DateType):
        return column.cast("timestamp")
    if isinstance(kind, NumericType):
        return _from_number(column)
    text = F.trim(F.regexp_replace(column.cast("string"), r"[\s\h]+", " "))
    usual = F.regexp_replace(text, r"^(\d\d)\.(\d\d)\.(\d{4})(?= |$)", "$3-$2-$1")  # these are spared all of TO_ISO
    iso = F.when(usual.rlike(ISO), usual.cast("timestamp"))
    return F.when(text.rlike(NUMBER), _from_written_number(text)).otherwise(F.coalesce(iso, _from_spelling(text)))


def refuse_month_first(frame: DataFrame, name: str) -> None:
    """Refuse a column that holds a date such as 12/31/2026: its 1/2/2026 would be misread."""
    dates = frame.select(named(name))
    if dates.schema[0].dataType == StringType() and not dates.where(named(name).rlike(MONTH_FIRST)).isEmpty():
        raise InputError(
            f"Column '{name}' has dates with the month first, as in 12/31/2026 or 1/2/2026 2:05 PM. "
            "Export them as 2026-12-31 or 31.12.2026."
        )


def _from_spelling(text: Column) -> Column:
    for pattern, replacement in TO_ISO:
        text = F.regexp_replace(text, pattern, replacement)
    dated = F.regexp_extract(text, ISO + ".*", 0)  # a bare cast takes "14:05" for a time today
    return F.coalesce(dated.cast("timestamp"), F.to_timestamp(dated, "y-M-d h:m:s a"))


def _from_written_number(text: Column) -> Column:
    """In text, Excel's day numbers are dates too. A counter that has passed them keeps its order, a second a step."""
    number = F.translate(text, ",", ".").cast("decimal(25, 6)")
    seconds = (F.least(number, F.lit(EXCEL_2100)) - EXCEL_1970) * 86_400 + F.greatest(number - EXCEL_2100, F.lit(0))
    is_day = (number >= EXCEL_2000) & (number < FIRST_DATE)
    return F.when(is_day, F.timestamp_seconds(F.round(seconds).cast("long"))).otherwise(_from_number(number))


def _from_number(value: Column) -> Column:
    """yyyymmdd, or else time since 1970 in the unit that the number's size suggests."""
    number = value.cast("decimal(25, 6)")
    size = F.abs(number)
    micros = (
        F.when(size < 10**11, number * 10**6)
        .when(size < 10**14, number * 10**3)
        .when(size < 10**17, number)
        .otherwise(number / 10**3)
    )
    is_date = (number >= FIRST_DATE) & (number < LAST_DATE)
    return F.when(is_date, _from_digits(number.cast("int"))).when(
        size < 9 * 10**18, F.timestamp_micros(micros.cast("long"))
    )


def _from_digits(number: Column) -> Column:
    """yyyymmdd. A counter that is no date, such as 20260132, lands just before the next date and keeps its order."""
    year, month, day = (number / 10_000).cast("int"), (number / 100).cast("int") % 100, number % 100
    months_over = F.greatest(F.lit(0), F.least(F.lit(12), month - (day == 0).cast("int")))
    next_date = F.add_months(F.make_date(year, F.lit(1), F.lit(1)), months_over).cast("timestamp")
    just_before = F.timestamp_micros(F.unix_micros(next_date) - (LAST_DATE - number))
    return F.coalesce(F.make_date(year, month, day).cast("timestamp"), just_before)
