"""Has Great Expectations judge the checks."""

from threading import Lock, Thread
from typing import Any

import pandas as pd

from expectations.gate import Check, between

IN_USE = Lock()  # Great Expectations has one current context for the whole process


def warm_up() -> None:
    """Load Great Expectations in the background, which takes seconds. Call it after the job's other imports."""
    Thread(target=judge, args=([between("ready", 0, "", high=1)],), daemon=True).start()


def new_context(**settings: Any) -> Any:
    """A context that keeps nothing and sends nothing. Hold `IN_USE` while it is in use."""
    import great_expectations as gx
    from great_expectations.data_context.types.base import DataContextConfig, InMemoryStoreBackendDefaults

    stores = InMemoryStoreBackendDefaults(init_temp_docs_sites=False)
    config = DataContextConfig(
        store_backend_defaults=stores, analytics_enabled=False, progress_bars={"globally": False}, **settings
    )
    return gx.get_context(project_config=config, mode="ephemeral")


def judge(checks: list[Check]) -> pd.DataFrame:
    """One row per check: `check`, `expectation`, `expected`, `observed`, `passed`, `severity` and `fix`."""
    verdicts = iter(_verdicts([check for check in checks if check.passed is None]))
    return pd.DataFrame(
        {
            "check": check.name,
            "expectation": check.expectation,
            "expected": check.expected,
            "observed": f"{check.observed:.4g}" if isinstance(check.observed, float) else str(check.observed),
            "passed": next(verdicts) if check.passed is None else check.passed,
            "severity": check.severity,
            "fix": check.fix,
        }
        for check in checks
    )


def _verdicts(checks: list[Check]) -> list[bool]:
    """Validate one row that has a column for each check."""
    if not checks:
        return []
    columns = {f"check_{number}": check for number, check in enumerate(checks)}
    with IN_USE:
        from great_expectations import ExpectationSuite

        asset = new_context().data_sources.add_pandas("run")
        batch = asset.read_dataframe(pd.DataFrame([{column: check.observed for column, check in columns.items()}]))
        entries = [
            {"type": c.expectation, "kwargs": {"column": column, **c.arguments}} for column, c in columns.items()
        ]
        results = batch.validate(ExpectationSuite("gate", entries), result_format="BOOLEAN_ONLY").results
    passed = {result.expectation_config.kwargs["column"]: bool(result.success) for result in results}
    return [passed[column] for column in columns]
