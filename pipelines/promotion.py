"""Compares a run's best model with the one in use, on rows that neither was fitted on."""

import logging

import pandas as pd
from pyspark.sql import Row
from pyspark.sql import functions as F

from kalbur.data.fingerprints import FittedRows
from kalbur.data.labels import successors
from kalbur.data.words import text_key
from kalbur.errors import InputError, describe
from kalbur.evaluation.promotion import Decision, beats_chance, decide
from kalbur.evaluation.thresholds import REVIEW_ALL
from kalbur.models.classifier import Classifier
from kalbur.models.training import Trained
from kalbur.text import Masking, clean
from pipelines import model_files
from pipelines.fitted import fingerprinter_of, fitted_rows
from pipelines.run import Run
from pipelines.schemas import SHARED
from pipelines.warehouse import conform

log = logging.getLogger(__name__)

MAX_ROWS = 10_000
LABELS_NAMED = 5


def held_out(rows: pd.DataFrame, fitted: FittedRows) -> pd.DataFrame:
    """The test rows that are kept for comparisons: each text and label once, and no twin of a train row."""
    test = rows.loc[rows.split == "test", ["id", "text", "label", "fingerprints"]]
    test = test[~fitted.has_texts(test.fingerprints)].assign(key=lambda kept: kept.text.map(text_key))
    test = test.drop_duplicates(["key", "label"])
    return test.sample(min(len(test), MAX_ROWS), random_state=0)


def judge_model(
    run: Run, best: Trained, test: pd.DataFrame, fitted: FittedRows, current: Row | None, real_labels: list[str]
) -> Decision:
    """`test` is `held_out`. A comparison that fails leaves the current model in use, and loses no new one."""
    test = test.assign(new=best.test.label)
    learned = len(test) > 0 and beats_chance(test.label, test.new)
    if current is None:
        doubt = "" if learned else " Its test rows do not show that it is better than guessing: check the labels."
        return Decision(True, f"No model was in use.{doubt}")
    log.info("%s: comparing with %s, which is in use", run.task, current.model_id)
    renamed = successors(current.labels, best.classifier.labels, real_labels)  # it may spell them in other ways
    labels = [label for label in renamed.values() if label is not None]
    try:
        try:
            rival = model_files.load(run.warehouse, current)
        except InputError as error:
            doubt = "" if learned else " The new one is no better than guessing."
            return Decision(learned, f"The current model cannot be loaded. {describe(error)}{doubt}")
        decision = _compare(run, best.classifier, test, fitted, current, rival, renamed)
    except Exception as error:
        log.warning("%s: the comparison failed: %s", run.task, describe(error))
        return Decision(False, "The comparison with the current model failed; the log says why.")
    changes = _label_changes(labels, best.classifier.labels)
    if decision.use and set(labels) - set(best.classifier.labels):
        return Decision(False, f"It could no longer give every label.{changes}")
    if decision.use and best.routes_nothing and rival.rule.lowest_threshold < REVIEW_ALL:
        return Decision(False, "It cannot meet target_precision, so it would route no row; the current model does.")
    return Decision(decision.use, decision.reason + changes)


def _compare(
    run: Run,
    new: Classifier,
    test: pd.DataFrame,
    fitted: FittedRows,
    current: Row,
    rival: Classifier,
    renamed: dict[str, str | None],
) -> Decision:
    earlier = _test_rows_of(run, current, new.masking)
    earlier["label"] = [renamed.get(label, label) for label in earlier.label]
    earlier = earlier.dropna(subset="label")
    earlier = earlier[~fitted.has_texts(earlier.fingerprints)]
    seen = fitted_rows(run.warehouse, current)
    fresh = test[~seen.has_texts(test.fingerprints) if seen else test.key.isin(earlier.key)]
    answers = _answers(rival, pd.concat([fresh.text, earlier.text]))
    current_answers = {text: renamed[label] for text, label in answers.items()}
    new_answers = dict(zip(test.text, test.new, strict=True))
    new_answers |= _answers(new, earlier.text[~earlier.text.isin(test.text)])
    return decide(
        fresh.assign(current=fresh.text.map(current_answers)),
        earlier.assign(current=earlier.text.map(current_answers), new=earlier.text.map(new_answers)),
        routes_better=not rival.routes_by_label,
    )


def _test_rows_of(run: Run, model: Row, masking: Masking) -> pd.DataFrame:
    """With the labels that they had when the model was trained, and masked as the new rows are."""
    rows = pd.DataFrame(columns=["text", "label", "text_fingerprints"], dtype=object)
    if run.warehouse.has("test_rows"):
        own = run.warehouse.read("test_rows").where((F.col("task") == run.task) & (F.col("run_id") == model.run_id))
        rows = conform(own, SHARED["test_rows"]).select(*rows.columns).toPandas()
    fingerprints = fingerprinter_of(run.warehouse).of_stored(rows.text.tolist(), rows.text_fingerprints)
    texts = pd.Series(clean(rows.text.tolist(), masking), dtype=object)
    return rows.assign(text=texts, key=texts.map(text_key), fingerprints=pd.Series(fingerprints, dtype=object))


def _answers(classifier: Classifier, texts: pd.Series) -> dict[str, str]:
    distinct = texts.drop_duplicates().tolist()
    return dict(zip(distinct, classifier.predict(distinct).label, strict=True)) if distinct else {}


def _label_changes(before: list[str], now: list[str]) -> str:
    changes = {"lacks": sorted(set(before) - set(now)), "adds": sorted(set(now) - set(before))}
    return "".join(f" It {verb} the labels {_some(labels)}." for verb, labels in changes.items() if labels)


def _some(labels: list[str]) -> str:
    return ", ".join(map(repr, labels[:LABELS_NAMED])) + (" and more" if len(labels) > LABELS_NAMED else "")
