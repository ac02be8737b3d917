"""Judges a second level together with its first."""

import logging
from pathlib import Path

import pandas as pd

from kalbur.config import Task, When
from kalbur.data.labels import apply_mapping
from kalbur.evaluation.levels import evaluate_levels
from kalbur.evaluation.metrics import Evaluation
from kalbur.models.classifier import Classifier
from pipelines import model_files
from pipelines.dataset import split_rows
from pipelines.labelled import read_labelled
from pipelines.levels import first_model, spellings
from pipelines.warehouse import Warehouse

log = logging.getLogger(__name__)

# Of the test rows that reach the second level. They are the hard ones, so judging fewer would flatter the figure.
MIN_JUDGED = 0.8


def evaluate_both(
    warehouse: Warehouse, folder: Path, when: When, first_task: Task, second: Classifier, second_rows: pd.DataFrame
) -> Evaluation | None:
    """Both levels together, on the first level's test rows, less any that the second level was fitted on."""
    first = model_files.load(warehouse, first_model(warehouse, when))
    rows, _ = split_rows(read_labelled(warehouse, folder, when.task, first_task).rows)
    [label, *_] = spellings(when, rows.label.unique()) or [when.label]
    as_in_rows = {name: name for name in rows.label.unique()}
    rows = rows[rows.split == "test"]
    fitted_on = rows.text.isin(second_rows.text[second_rows.split != "test"])
    judged = (rows.text.isin(second_rows.text) & ~fitted_on)[rows.label == label]
    if not judged.mean() >= MIN_JUDGED:
        log.warning("both levels cannot be judged together: their test rows differ. Give them one table and `split`")
        return None
    rows = rows[~fitted_on]
    both = {
        "first": rows.label.to_numpy(),
        "second": rows.text.map(second_rows.drop_duplicates("text").set_index("text").label).to_numpy(),
        "first_predicted": apply_mapping(first.predict(rows.text.tolist()).label, as_in_rows),
        "second_predicted": second.predict(rows.text.tolist()).label,
    }
    return evaluate_levels(pd.DataFrame(both), label)
