"""The Great Expectations suites. They judge a schema and counts, so they start no Spark job and keep no sample."""

from dataclasses import dataclass
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import DataContextConfig, InMemoryStoreBackendDefaults
from pyspark.sql.types import StructType

from kalbur.config import Gate
from kalbur.data.labels import Vote

MIN_TRAINING_ROWS = 10
MAX_LABELS = 5_000
TEXT_TYPES = ["string", "void"]  # a column of nothing but nulls has no type
NESTED_TYPES = ["array", "map", "struct", "binary"]


@dataclass(frozen=True)
class Check:
    """One observed value, and what is expected of it."""

    name: str
    observed: Any
    expected: str
    expectation: Any
    fix: str


def _between(name: str, observed: float, fix: str, low: float | None = None, high: float | None = None) -> Check:
    expected = " and ".join(
        f"at {word} {limit:g}" for word, limit in (("least", low), ("most", high)) if limit is not None
    )
    expectation = gx.expectations.ExpectColumnValuesToBeBetween(column=name, min_value=low, max_value=high)
    return Check(name, observed, expected, expectation, fix)


def schema_suite(schema: StructType, text: list[str], id_column: str | None) -> list[Check]:
    checks = []
    for column in text:
        name = f"type of text column {column}"
        expectation = gx.expectations.ExpectColumnValuesToBeInSet(column=name, value_set=TEXT_TYPES)
        checks.append(
            Check(name, schema[column].dataType.typeName(), "string", expectation, "Check the `text` setting.")
        )
    if id_column:
        name = f"type of id column {id_column}"
        expectation = gx.expectations.ExpectColumnValuesToNotBeInSet(column=name, value_set=NESTED_TYPES)
        observed = schema[id_column].dataType.typeName()
        checks.append(Check(name, observed, "text or a number", expectation, "Check the `id` setting."))
    return checks


def night_suite(gate: Gate, *, fresh: int, quarantined: int, copies: int) -> list[Check]:
    """Shares of tonight's new and edited rows. With too few rows they are recorded, but any share passes."""
    judged = fresh >= gate.min_rows
    return [
        _between(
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


def snapshot_suite(gate: Gate, *, source_ids: int, published_rows: int) -> list[Check]:
    fix = "If the source really shrank, lower `min_snapshot` in the task's [gate]."
    return [_between("source ids relative to the output", source_ids / published_rows, fix, low=gate.min_snapshot)]


def training_suite(*, rows: int, labels: int) -> list[Check]:
    fix = "Check `label` and `where` in the task's [training]."
    return [
        _between("usable labelled rows", rows, fix, low=MIN_TRAINING_ROWS),
        _between("distinct labels", labels, fix, low=2, high=MAX_LABELS),
    ]


def vote_records(vote: Vote) -> list[Check]:
    """How well the annotators agree, where there are several. Any figure passes."""
    figures = {"annotators' pairwise agreement": vote.agreement, "annotators' Krippendorff's alpha": vote.alpha}
    return [_between(name, figure, "", high=1) for name, figure in figures.items() if figure is not None]


def judge(checks: list[Check]) -> pd.DataFrame:
    """One row per check: `check`, `expectation`, `expected`, `observed`, `passed` and `fix`."""
    stores = InMemoryStoreBackendDefaults(init_temp_docs_sites=False)
    settings = DataContextConfig(
        store_backend_defaults=stores, analytics_enabled=False, progress_bars={"globally": False}
    )
    asset = gx.get_context(project_config=settings, mode="ephemeral").data_sources.add_pandas("run")
    observed = pd.DataFrame([{check.name: check.observed for check in checks}])
    batch = asset.read_dataframe(observed)
    return pd.DataFrame(
        {
            "check": check.name,
            "expectation": check.expectation.expectation_type,
            "expected": check.expected,
            "observed": f"{check.observed:.4g}" if isinstance(check.observed, float) else str(check.observed),
            "passed": bool(batch.validate(check.expectation, result_format="BOOLEAN_ONLY").success),
            "fix": check.fix,
        }
        for check in checks
    )
