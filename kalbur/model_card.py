"""A model's card: what it was trained on and with, how well it does, and where it should not be trusted."""

import json
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, requires, version
from textwrap import indent
from typing import Any

import pandas as pd

from kalbur.models.training import Trained
from kalbur.reports.routing import label_figures, routing
from kalbur.terminal import format_table

FIGURES = ["rows", "accuracy", "accuracy_low", "accuracy_high", "f1_macro", "calibration_error"]
LIMITS = """\
- It gives one of its labels to every text. Gibberish and other languages are marked for review, but Turkish text on
  another subject may not be.
- The figures and the promises hold for text like its test rows, with labels in the same shares. Those of a label with
  few test rows are rough.
- People's names, addresses, passwords, and identity, account, phone and card numbers, among other identifiers, were
  masked before training. Masking misses some, names most of all, so its vocabulary can hold a few."""


@dataclass(frozen=True)
class Provenance:
    """What all models of a run were made from."""

    facts: dict[str, Any]  # columns of `models`
    rows: pd.DataFrame  # with the generated ones


def library_versions() -> dict[str, str]:
    needs = [re.split(r"[^\w.-]", line)[0] for line in requires("kalbur") or () if "extra ==" not in line]
    versions = {"python": platform.python_version()}
    for name in ["kalbur", *sorted(needs)]:
        with suppress(PackageNotFoundError):  # one for another platform
            versions[name] = version(name)
    return versions


def model_card(model_id: str, trained: Trained, provenance: Provenance) -> str:
    facts, rows, classifier = provenance.facts, provenance.rows, trained.classifier
    data = {key: facts[key] for key in ("training_source", "data_version")} | json.loads(facts["training_settings"])
    model = {"model": trained.candidate.model, "preparation": trained.candidate.preparation}
    figures = [[split, *(one.summary.get(key, "") for key in FIGURES)] for split, one in trained.evaluations.items()]
    sections = {
        f"# {model_id}": f"Trained for the task {facts['task']} at {facts['trained_at']:%Y-%m-%d %H:%M} UTC.",
        "## Figures": _block(["split", *FIGURES], figures),
        "## Routing": _lines(routing(trained)),
        "## Labels": _frame(_labels(trained, rows)),
        "## Rows": _frame(rows.value_counts(["split", "origin"], sort=False).reset_index(name="rows")),
        "## Data": _pairs("key", data),
        "## Settings": _pairs("setting", model | classifier.estimator.settings.model_dump(mode="json")),
        "## Libraries": _pairs("library", json.loads(facts["libraries"])),
        "## Limits": LIMITS,
    }
    return "\n\n".join(f"{title}\n\n{body}" for title, body in sections.items()) + "\n"


def _labels(trained: Trained, rows: pd.DataFrame) -> pd.DataFrame:
    seen = rows.label[rows.split != "test"].value_counts()
    table = label_figures(trained).rename(columns={"support": "test rows"})
    table.insert(1, "rows learned from", seen.reindex(table.label, fill_value=0).to_numpy())
    return table.astype(object).where(table.notna(), "")


def _lines(sentences: Iterable[str]) -> str:
    """An indented block, since they quote labels."""
    return indent("\n".join(sentences), "    ")


def _frame(table: pd.DataFrame) -> str:
    return _block(list(table.columns), table.astype(object).to_numpy().tolist())


def _pairs(name: str, values: Mapping[str, object]) -> str:
    return _block([name, "value"], [[key, str(value)] for key, value in values.items()])


def _block(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """An indented block, in which no label or setting can become markup."""
    return indent(format_table(header, rows), "    ")
