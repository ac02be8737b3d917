"""A task's training data: checked, corrected and split."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from expectations import gate
from kalbur.config import Task
from kalbur.data.corrected import with_corrections
from kalbur.data.near_duplicates import NearDuplicates, find_near_duplicates
from kalbur.data.split import assign_splits
from kalbur.data.words import text_key
from kalbur.errors import InputError
from kalbur.models.candidate import Options
from kalbur.stop_word_file import read_stop_words
from kalbur.terminal import format_counts
from pipelines.labelled import (
    Labelled,
    mapping_of,
    read_corrections,
    read_labelled,
    read_unlabelled,
    training_of,
)
from pipelines.run import Run

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dataset:
    rows: pd.DataFrame  # `text`, `label`, `split`, `id`, `group`, `origin` and `leaked`
    near_duplicates: NearDuplicates
    options: Options
    other_ids: list[str] = field(default_factory=list)  # of the unlabelled rows


def load_dataset(run: Run, folder: Path, task: Task) -> Dataset:
    training, warehouse = training_of(task), run.warehouse
    stop_words = read_stop_words(training.stop_words) if training.stop_words else None
    log.info("%s: reading the labelled table", run.task)
    labelled = read_labelled(warehouse, folder, run.task, task)
    rows = labelled.rows
    run.facts |= labelled.facts
    _tell_what_is_left_out(run, labelled)
    run.gate(gate.training_suite(rows=len(rows), labels=rows.label.nunique()) + gate.vote_records(labelled.vote))
    rows, near = split_rows(rows)
    if (corrections := read_corrections(warehouse, run.task, task)) is not None:
        corrected = with_corrections(rows, corrections, mapping_of(task))
        log.info("%s: corrections: %s", run.task, format_counts({k: n for k, n in corrected.counts.items() if n}))
        rows = corrected.rows
    if rows.label[rows.split == "train"].nunique() < 2:
        raise InputError("The train rows all have one label. Check the `split` column.")
    sides = ", ".join(f"{(rows.split == side).sum():,} {side}" for side in ("train", "validation", "test"))
    log.info("%s: %d labels; rows: %s", run.task, rows.label.nunique(), sides)
    test = set(map(text_key, rows.text[rows.split == "test"]))  # "all our text" holds the test rows too
    unlabelled = read_unlabelled(warehouse, folder, run.task, task)
    unlabelled = unlabelled[~unlabelled.text.map(text_key).isin(test)]
    balanced = training.class_weights == "balanced"
    options = Options(unlabelled.text.tolist(), stop_words, balanced, task.target_precision, task.masking.rules)
    return Dataset(rows, near, options, unlabelled.id.dropna().tolist())


def split_rows(rows: pd.DataFrame) -> tuple[pd.DataFrame, NearDuplicates]:
    near = find_near_duplicates(rows.text)
    split = assign_splits(rows.text, rows.label, rows.split, near.groups)
    return rows.assign(split=split, group=near.groups, origin="source", leaked=near.leaked(split)), near


def _tell_what_is_left_out(run: Run, labelled: Labelled) -> None:
    ties = labelled.vote.ties
    without_label = labelled.facts["rows_quarantined"] - labelled.without_text - ties
    counts = {"with no usable text": labelled.without_text, "with no label": without_label, "with tied votes": ties}
    if left_out := ", ".join(f"{count:,} {why}" for why, count in counts.items() if count):
        log.info("%s: rows left out: %s", run.task, left_out)
    if labelled.vote.agreement is not None:
        log.info("%s: annotators agree on %.1f%% of pairs of votes", run.task, 100 * labelled.vote.agreement)
