"""What the text and the labels were like, run by run and day by day."""

from pyspark.sql.types import DateType, StructType

from pipelines.schemas.columns import COUNT, FLAG, LABEL, MODEL, NUMBER, PREPARATION, TEXT, column

REFERENCE = column("reference", TEXT, "What the night is compared with: training or recent nights")

TABLES = {
    "terms": [
        PREPARATION,
        column("label", TEXT, "The label; null for all labels together"),
        column("n", COUNT, "Words in the term, 1 to 3"),
        column("term", TEXT, "The lower-cased n-gram"),
        column("count", COUNT, "How often it occurs in the rows read"),
        column("rows", COUNT, "How many of those rows have it"),
        column("rows_read", COUNT, "Rows of this label that were read for it"),
    ],
    "drift": [
        MODEL,
        column("measure", TEXT, "labels, confidence, length or unknown_words"),
        REFERENCE,
        column("shift", NUMBER, "The share of rows, or for unknown_words of their words, that sets the two apart"),
        column("max_shift", NUMBER, "The task's limit plus what chance could add; null if there were too few rows"),
        column("drifted", FLAG, "Whether shift is above max_shift"),
        column("label", TEXT, "For labels, the one whose share moved most"),
        column("value", NUMBER, "That label's share tonight, or the measure's mean"),
        column("reference_value", NUMBER, "The same for the reference"),
        column("rows_read", COUNT, "Tonight's rows that were measured"),
        column("reference_rows", COUNT, "The reference's rows"),
    ],
    "rising_terms": [
        column("rank", COUNT, "Its place in the night's list, the strongest evidence first"),
        column("term", TEXT, "A lower-cased word, or two"),
        column("count", COUNT, "Sampled rows that have it"),
        column("share", NUMBER, "Their share of the sample"),
        REFERENCE,
        column(
            "reference_share", NUMBER, "Its share of the reference's rows; for a rare term, the most that it can be"
        ),
    ],
}

DAILY = StructType(
    [
        column("day", DateType(), "The UTC date of the source's updated_at, or else of the row's first classification"),
        LABEL,
        column("rows", COUNT, "Classified rows with this day and label"),
        column("needs_review", COUNT, "Those that need review"),
        column("corrected", COUNT, "Those that a person labelled"),
        column("mean_confidence", NUMBER, "The mean of their confidence"),
    ]
)
