"""The records of every job."""

from pipelines.schemas.columns import COUNT, FLAG, MODEL, NUMBER, TEXT, TIME, column

TABLES = {
    "runs": [
        column("job", TEXT, "The command, such as train or classify"),
        column("status", TEXT, "succeeded, gate_failed or failed"),
        column("started_at", TIME, "When the task started"),
        column("seconds", NUMBER, "How long it took"),
        column("rows_read", COUNT, "Source rows, after the where filter"),
        column("rows_classified", COUNT, "Source rows that were scored"),
        column("rows_unchanged", COUNT, "Rows already classified, or already quarantined for the same reason"),
        column("rows_duplicate", COUNT, "Identical copies and older versions"),
        column("rows_quarantined", COUNT, "Rows newly rejected; in training, rows with no usable text or label"),
        column("rows_deleted", COUNT, "Classified rows removed because a snapshot no longer has them"),
        column("rows_forgotten", COUNT, "Source rows that `kalbur forget` keeps out; they are not in rows_read"),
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
        column("severity", TEXT, "critical, or warning or info for a check that does not stop the run"),
    ],
}
