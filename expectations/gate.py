"""The Great Expectations suites. They judge a schema and counts, so they start no Spark job and keep no sample."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyspark.sql.types import StructType

    from kalbur.config import Gate
    from kalbur.data.labels import Vote

MIN_TRAINING_ROWS = 10
MAX_LABELS = 5_000
TEXT_TYPES = ["string", "void"]  # a column of nothing but nulls has no type
NESTED_TYPES = ["array", "map", "struct", "binary"]
CRITICAL = "critical"  # the one severity that fails the gate


@dataclass(frozen=True)
class Check:
    """One observed value, and what is expected of it."""

    name: str
    observed: Any
    expected: str
    fix: str
    expectation: str  # its type in Great Expectations
    arguments: Mapping[str, Any] = field(default_factory=dict)
    passed: bool | None = None  # None until it is judged
    severity: str = CRITICAL


def between(name: str, observed: float, fix: str, low: float | None = None, high: float | None = None) -> Check:
    expected = " and ".join(
        f"at {word} {limit:.4g}" for word, limit in (("least", low), ("most", high)) if limit is not None
    )
    limits = {"min_value": low, "max_value": high}
    return Check(name, observed, expected, fix, "expect_column_values_to_be_between", limits)


def schema_suite(schema: "StructType", text: list[str], id_column: str | None) -> list[Check]:
    def of_type(role: str, column: str, expected: str, expectation: str, types: list[str]) -> Check:
        name, observed = f"type of {role} column {column}", schema[column].dataType.typeName()
        return Check(name, observed, expected, f"Check the `{role}` setting.", expectation, {"value_set": types})

    checks = [of_type("text", column, "string", "expect_column_values_to_be_in_set", TEXT_TYPES) for column in text]
    if id_column:
        checks.append(
            of_type("id", id_column, "text or a number", "expect_column_values_to_not_be_in_set", NESTED_TYPES)
        )
    return checks


def night_suite(gate: "Gate", *, fresh: int, quarantined: int, copies: int) -> list[Check]:
    """Shares of tonight's new and edited rows. With too few rows they are recorded, but any share passes."""
    judged = fresh >= gate.min_rows
    return [
        between(
            f"share of {what}",
            count / max(fresh, 1),
            f"{advice}, or raise `{key}` in the task's [gate].",
            high=getattr(gate, key) if judged else 1,
        )
        for what, count, key, advice in (
            ("new rows quarantined", quarantined, "max_quarantined", "Mend the source"),
            ("new rows that are identical copies", copies, "max_copies", "Look for a repeated load"),
        )
    ]


def snapshot_suite(gate: "Gate", *, source_ids: int, published_rows: int) -> list[Check]:
    fix = "If the source really shrank, lower `min_snapshot` in the task's [gate]."
    return [between("source ids relative to the output", source_ids / published_rows, fix, low=gate.min_snapshot)]


def replaced_suite(gate: "Gate", *, share: float) -> list[Check]:
    fix = (
        "This looks like another source whose ids overlap. Check `source`, `id` and `text`, or give it a task of its "
        "own. If these texts are to replace the published ones and their corrections, add --accept-new-texts."
    )
    return [between("share of published ids that come with another text", share, fix, high=gate.max_replaced)]


def training_suite(*, rows: int, labels: int) -> list[Check]:
    fix = "Check `label` and `where` in the task's [training]."
    return [
        between("usable labelled rows", rows, fix, low=MIN_TRAINING_ROWS),
        between("distinct labels", labels, fix, low=2, high=MAX_LABELS),
    ]


def vote_records(vote: "Vote") -> list[Check]:
    """How well the annotators agree, where there are several. Any figure passes."""
    figures = {"annotators' pairwise agreement": vote.agreement, "annotators' Krippendorff's alpha": vote.alpha}
    return [between(name, figure, "", high=1) for name, figure in figures.items() if figure is not None]
