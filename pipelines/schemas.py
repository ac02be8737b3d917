"""The warehouse's tables, column by column. The comments are stored with the tables."""

from pyspark.sql.types import (
    ArrayType,
    BooleanType,
    DataType,
    DoubleType,
    LongType,
    StringType,
    StructField,
    StructType,
    TimestampType,
)

TEXT, COUNT, NUMBER, FLAG, TIME = StringType(), LongType(), DoubleType(), BooleanType(), TimestampType()


def column(name: str, kind: DataType, comment: str) -> StructField:
    return StructField(name, kind, metadata={"comment": comment})


RUN = column("run_id", TEXT, "The run that wrote this row")
TASK = column("task", TEXT, "The task's name in the config")
MODEL = column("model_id", TEXT, "The model, as listed in the models table")
SPLIT = column("split", TEXT, "Which labelled rows, such as validation or test")
LABEL = column("label", TEXT, "One of the training table's labels")
NAME = column("model", TEXT, "The kind of model, such as linear")
VARIANT = column("variant", TEXT, "A transformer's backbone, and the settings that a search chose")
PREPARATION = column("preparation", TEXT, "The text preparation; raw is text that was only repaired and masked")
MASKED_TEXT = column("text", TEXT, "The text, repaired and with personal data masked")
ROW_HASH = column("row_hash", TEXT, "Salted hash of the text, the kept columns and updated_at")
UPDATED = column("source_updated_at", TIME, "The source's updated_at, if the task names one")

PREDICTION = [
    LABEL,
    column("confidence", NUMBER, "The calibrated probability that the label is right"),
    column("runner_up", TEXT, "The second most likely label"),
    column("needs_review", FLAG, "The model knows nothing in the text, or is less sure than target_precision needs"),
    MODEL,
    column("run_id", TEXT, "The run that scored this row"),
    column("classified_at", TIME, "When that run started"),
]
TRACKING = [
    column("text_hash", TEXT, "Salted hash of the source text; a change has it scored again"),
    ROW_HASH,
    UPDATED,
]


def _id(kind: DataType) -> StructField:
    return column("id", kind, "The source's id, or one derived from the row's content")


def classified(id_type: DataType, kept: list[StructField]) -> StructType:
    copied = [column(field.name, field.dataType, "Kept from the source") for field in kept]
    return StructType([_id(id_type), MASKED_TEXT, *copied, *PREDICTION, *TRACKING])


def quarantine(id_type: DataType) -> StructType:
    reason = column("reason", TEXT, "The row rule that this row breaks")
    when = column("quarantined_at", TIME, "When that run started")
    key = column("row_key", TEXT, "Tells apart rejected rows that share an id or have none")
    published = column("source_updated_at", TIME, "The updated_at of the id's last classified version, if it had one")
    return StructType([_id(id_type), MASKED_TEXT, reason, RUN, when, key, ROW_HASH, published])


_SHARED = {
    "runs": [
        column("job", TEXT, "train, classify, explore or evaluate"),
        column("status", TEXT, "succeeded, gate_failed or failed"),
        column("started_at", TIME, "When the task started"),
        column("seconds", NUMBER, "How long it took"),
        column("rows_read", COUNT, "Source rows, after the where filter"),
        column("rows_classified", COUNT, "Source rows that were scored"),
        column("rows_unchanged", COUNT, "Rows already classified, or already quarantined for the same reason"),
        column("rows_duplicate", COUNT, "Identical copies and older versions"),
        column("rows_quarantined", COUNT, "Rows newly rejected; in training, rows with no usable text or label"),
        column("rows_deleted", COUNT, "Classified rows removed because a snapshot no longer has them"),
        column("device", TEXT, "What the model ran on, and in which precision; null if nothing was scored"),
        MODEL,
        column("error", TEXT, "Why the run failed"),
    ],
    "quality_checks": [
        column("check", TEXT, "What was measured"),
        column("expectation", TEXT, "The Great Expectations expectation that judged it"),
        column("expected", TEXT, "What was expected"),
        column("observed", TEXT, "What was seen"),
        column("passed", FLAG, "Whether it passed"),
    ],
    "models": [
        MODEL,
        NAME,
        VARIANT,
        PREPARATION,
        column("in_use", FLAG, "Whether the nightly job scores this task with it"),
        column("path", TEXT, "The model's folder, relative to the warehouse"),
        column("settings", TEXT, "Its settings, as JSON"),
        column("training_source", TEXT, "The labelled table"),
        column("training_rows", COUNT, "Usable labelled rows, of all splits"),
        column("labels", ArrayType(TEXT), "The labels that it can give"),
        column("error", TEXT, "Why it could not be trained; such a model has no folder and no metrics"),
        column("trained_at", TIME, "When its run started"),
    ],
    "model_metrics": [
        MODEL,
        NAME,
        VARIANT,
        PREPARATION,
        SPLIT,
        column("rows", COUNT, "Rows evaluated"),
        column("accuracy", NUMBER, "Share of rows with the right label"),
        column("accuracy_low", NUMBER, "The lower end of accuracy's 95% Wilson interval"),
        column("accuracy_high", NUMBER, "Its upper end"),
        column("precision_macro", NUMBER, "Precision, averaged over labels"),
        column("recall_macro", NUMBER, "Recall, averaged over labels"),
        column("f1_macro", NUMBER, "F1, averaged over labels"),
        column("precision_weighted", NUMBER, "Precision, averaged over labels by their rows"),
        column("recall_weighted", NUMBER, "Recall, averaged over labels by their rows"),
        column("f1_weighted", NUMBER, "F1, averaged over labels by their rows"),
        column("train_seconds", NUMBER, "Time to prepare, fit and calibrate"),
        column("rows_per_second", NUMBER, "Speed of cleaning and scoring the test rows, outside Spark"),
        column("size_bytes", COUNT, "The size of the model's folder"),
    ],
    "class_metrics": [
        MODEL,
        SPLIT,
        LABEL,
        column("precision", NUMBER, "Of the rows given this label, the share that are right"),
        column("recall", NUMBER, "Of the rows that have this label, the share that were found"),
        column("f1", NUMBER, "The harmonic mean of precision and recall"),
        column("support", COUNT, "Rows that have this label"),
    ],
    "confusion": [
        MODEL,
        SPLIT,
        column("actual", TEXT, "The true label"),
        column("predicted", TEXT, "The model's label"),
        column("count", COUNT, "Rows with this pair; pairs with none are left out"),
    ],
    "terms": [
        PREPARATION,
        column("label", TEXT, "The label; null for all labels together"),
        column("n", COUNT, "Words in the term, 1 to 3"),
        column("term", TEXT, "The lower-cased n-gram"),
        column("count", COUNT, "How often it occurs in the rows read"),
        column("rows_read", COUNT, "Rows of this label that were read for it"),
    ],
    "label_stats": [
        PREPARATION,
        column("label", TEXT, "The label; null for all labels together"),
        column("rows", COUNT, "Labelled rows"),
        column("mean_words", NUMBER, "Mean length in words"),
        column("median_words", NUMBER, "Median length in words"),
        column("max_words", COUNT, "The longest text, in words"),
    ],
    "augmented_rows": [
        column("origin", TEXT, "The augmentation that generated this train row"),
        MASKED_TEXT,
        LABEL,
        column("parent_text", TEXT, "The row that it was made from, if any"),
    ],
    "data_audit": [
        column("kind", TEXT, "The kind of finding"),
        column("rank", COUNT, "Its place within its kind, the most pressing first"),
        column("id", TEXT, "The row's id, if the labelled table has the task's id column"),
        MASKED_TEXT,
        LABEL,
        SPLIT,
        column("suggested_label", TEXT, "The label that the row more likely has"),
        column("other_text", TEXT, "The near-duplicate on the other side of the split"),
        column("score", NUMBER, "The strength of the finding"),
        column("detail", TEXT, "The finding in words"),
    ],
}
SHARED = {name: StructType([RUN, TASK, *columns]) for name, columns in _SHARED.items()}
