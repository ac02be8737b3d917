"""A task's classified and quarantine tables."""

from pyspark.sql.types import ArrayType, DataType, StructField, StructType

from pipelines.schemas.columns import COUNT, FLAG, LABEL, MASKED_TEXT, MODEL, NUMBER, RUN, TEXT, TIME, column, id_column

ROW_HASH = column("row_hash", TEXT, "Salted hash of the text, the kept columns and updated_at")
UPDATED = column("source_updated_at", TIME, "The source's updated_at, if the task names one")
FINGERPRINTS = column(
    "text_fingerprints", ArrayType(COUNT), "If part of the text is masked: keyed hashes by which `forget` knows it"
)

PREDICTION = [
    LABEL,
    column("confidence", NUMBER, "The calibrated probability that the label is right"),
    column("runner_up", TEXT, "The second most likely label"),
    column("needs_review", FLAG, "Whether a person should look at the row before it is routed"),
    column("review_reason", TEXT, "Why: unsure, may_be_other_label or unknown_text; null unless needs_review"),
    column("labelled_by", TEXT, "model, or person if the label is a correction"),
    column("model_label", TEXT, "The model's own label, which a correction leaves as it is"),
    column("top_words", ArrayType(TEXT), "The words that did most for model_label, if the task sets top_words"),
    MODEL,
    column("run_id", TEXT, "The run that scored this row"),
    column("classified_at", TIME, "When that run started"),
    column("first_classified_at", TIME, "When the run that first scored this id started"),
]
TRACKING = [
    column("text_hash", TEXT, "Salted hash of the source text; a change has it scored again"),
    ROW_HASH,
    UPDATED,
    FINGERPRINTS,
]


def classified(id_type: DataType, kept: list[StructField]) -> StructType:
    copied = [column(field.name, field.dataType, "Kept from the source") for field in kept]
    return StructType([id_column(id_type), MASKED_TEXT, *copied, *PREDICTION, *TRACKING])


def quarantine(id_type: DataType) -> StructType:
    reason = column("reason", TEXT, "The row rule that this row breaks")
    when = column("quarantined_at", TIME, "When that run started")
    key = column("row_key", TEXT, "Tells apart rejected rows that share an id or have none")
    published = column("source_updated_at", TIME, "The updated_at of the id's last classified version, if it had one")
    return StructType([id_column(id_type), MASKED_TEXT, reason, RUN, when, key, ROW_HASH, published, FINGERPRINTS])
