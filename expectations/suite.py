"""Runs a user's own suite on the source rows. Of its results, only counts and rounded figures are kept."""

import json
import math
import re
from collections.abc import Callable
from datetime import datetime
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame

from expectations.gate import Check
from expectations.judging import IN_USE, new_context
from expectations.suite_file import read_suite
from kalbur.errors import redact

NO_SAMPLES = {"result_format": "BASIC", "partial_unexpected_count": 0}
COUNTS = ("element_count", "unexpected_count", "unexpected_percent", "missing_count", "missing_percent")
COLUMN_ARGUMENTS = ("column", "column_A", "column_B", "column_list")
OBSERVES_THE_SCHEMA = (
    "expect_table_columns_",
    "expect_column_values_to_be_of_type",
    "expect_column_values_to_be_in_type",
)
MAX_CHARACTERS = 300
TAG_START = re.compile("<(?=[a-zA-Z/]|!--)")
FIX = "Mend the source, or change the task's `suite`; a severity of warning lets the night go on."


def user_suite(file: Path, rows: DataFrame, docs: Path, run_id: str, started_at: datetime) -> list[Check]:
    """Judge the rows by the suite in `file`, and write Data Docs into the local folder `docs`."""
    store = {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(docs)}
    site = {"class_name": "SiteBuilder", "store_backend": store, "show_how_to_buttons": False}
    with IN_USE:
        context, suite = new_context(data_docs_sites={"docs": site}), read_suite(file)
        asset = context.data_sources.add_spark("warehouse", persist=False).add_dataframe_asset("source")
        batch = asset.add_batch_definition_whole_dataframe("rows").get_batch({"dataframe": rows})
        outcome = batch.validate(suite, result_format=NO_SAMPLES, expectation_parameters=suite.suite_parameters)
        outcome.results = [_without_values(result) for result in outcome.results]
        checks = [_check(result) for result in outcome.results]
        _write_docs(context, outcome, run_id, started_at)
    return checks


def _without_values(result: Any) -> Any:
    """A new result that holds only what is known to be safe. The library's own has values of the rows in it."""
    from great_expectations.core import ExpectationValidationResult

    config, found = result.expectation_config, result.result
    config.kwargs = _mapped(redact, {name: value for name, value in config.kwargs.items() if name != "batch_id"})
    config.description = _mapped(redact, config.description)
    kept = {name: found[name] for name in COUNTS if name in found and "element_count" in found}
    if (observed := _safe_to_keep(config.type, found.get("observed_value"))) is not None:
        kept["observed_value"] = observed
    error = _error(result.exception_info)
    info = {"raised_exception": bool(error), "exception_message": error, "exception_traceback": error and ""}
    return ExpectationValidationResult(bool(result.success), config, kept, exception_info=info)


def _safe_to_keep(kind: str, observed: Any) -> Any:
    if kind.startswith(OBSERVES_THE_SCHEMA):
        return _mapped(redact, observed)
    if not isinstance(observed, Real) or not math.isfinite(observed):
        return None
    if "_count_" in kind or kind == "unexpected_rows_expectation":
        return observed
    return float(f"{float(observed):.4g}")  # the greatest of a column of phone numbers is someone's


def _mapped(change: Callable[[str], str], value: Any) -> Any:
    """Change every text and whole number within the value."""
    if isinstance(value, dict):
        return {name: _mapped(change, item) for name, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [_mapped(change, item) for item in value]
    return changed if isinstance(value, str | int) and (changed := change(str(value))) != str(value) else value


def _error(info: Any) -> str | None:
    """The library reports one error, or one for each metric that failed."""
    errors = [info] if "raised_exception" in info else info.values()
    message = next(
        (error["exception_message"] or "no reason given" for error in errors if error["raised_exception"]), ""
    )
    return _short(redact(message.strip().splitlines()[0])) if message else None


def _check(result: Any) -> Check:
    config, found = result.expectation_config, result.result
    arguments = dict(config.kwargs)
    columns = [str(arguments.pop(name)) for name in COLUMN_ARGUMENTS if name in arguments]
    rule = config.type.removeprefix("expect_").replace("_", " ")
    settings = [f"{name} {json.dumps(value, ensure_ascii=False, default=str)}" for name, value in arguments.items()]
    if result.exception_info["raised_exception"]:
        observed = f"not measurable ({result.exception_info['exception_message']})"
    elif found.get("unexpected_count") is not None:
        observed = f"{found['unexpected_count']:,} unexpected of {found['element_count']:,} rows"
    else:
        observed = str(found.get("observed_value", "as expected" if result.success else "not as expected"))
    name = f"suite check of {', '.join(columns) or 'the table'}"
    expected = _short(config.description or ", ".join([rule, *settings]))
    return Check(
        name, _short(observed), expected, FIX, config.type, passed=result.success, severity=config.severity.value
    )


def _short(text: str) -> str:
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"


def _write_docs(context: Any, outcome: Any, run_id: str, started_at: datetime) -> None:
    from great_expectations import RunIdentifier
    from great_expectations.data_context.types import resource_identifiers as keys

    # The pages escape some texts and not others, such as column names. A look-alike of < is right in both.
    disarmed = partial(_mapped, partial(TAG_START.sub, "＜"))
    for result in outcome.results:
        config, result.result = result.expectation_config, disarmed(result.result)
        config.kwargs, config.description = disarmed(config.kwargs), disarmed(config.description)
    outcome.meta["run_id"] = run = RunIdentifier(run_id, started_at)
    key = keys.ValidationResultIdentifier(keys.ExpectationSuiteIdentifier(outcome.suite_name), run, "source")
    context.validation_results_store.set(key, outcome)
    context.build_data_docs()
