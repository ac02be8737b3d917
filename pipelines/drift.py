"""Watches a night for drift, and keeps the profiles that later nights are compared with."""

import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd
from pydantic import ValidationError
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from expectations.gate import Check, between
from kalbur.config import Task
from kalbur.drift.night import SAMPLE_ROWS, Drift, find_drift
from kalbur.drift.profile import Profile, TrainingProfile, training_profile
from kalbur.drift.shifts import Shift
from kalbur.drift.words import MAX_CHARACTERS
from kalbur.errors import InputError
from pipelines import model_files
from pipelines.run import Run
from pipelines.storage import Location
from pipelines.terms import top_terms

if TYPE_CHECKING:  # it brings scikit-learn, which a night does not need
    from kalbur.models.training import Trained

log = logging.getLogger(__name__)

PROFILE, NIGHTS = "drift_profile.json", "_drift"
TERMS_SHOWN = 8
BUCKETS = 2**40


def store_profile(run: Run, model_id: str, trained: "Trained", rows: pd.DataFrame) -> None:
    """Add the profile to the folder of a model that is already stored."""
    _profile_file(run, model_id).write_text(training_profile(model_id, rows, trained.held_back).model_dump_json())


@dataclass(frozen=True)
class Watch:
    """What a night's sample showed. Nothing is written before its `records` run."""

    run: Run
    task: Task
    sample: pd.DataFrame = field(default_factory=pd.DataFrame)
    drift: Drift | None = None
    nights: int = 0  # how many recent nights are kept, tonight among them

    @property
    def checks(self) -> list[Check]:
        """For the gate; none unless the task makes drift a gate."""
        shifts = self.drift.shifts if self.drift and self.task.drift.gate else []
        return [self._check(shift) for shift in shifts if shift.max_shift is not None]

    @property
    def warnings(self) -> list[str]:
        shifts = self.drift.shifts if self.drift else []
        return [f"drift from {shift.reference}: {shift.change}" for shift in shifts if shift.drifted]

    @property
    def rising(self) -> list[str]:
        return self.drift.rising.term.tolist() if self.drift else []

    def terms(self) -> pd.DataFrame | None:
        if not self.task.terms_rows or self.sample.empty:
            return None
        rows = self.sample.head(self.task.terms_rows).assign(preparation="raw")
        return top_terms(self.run.warehouse.spark, rows, self.task.terms_top)

    def records(self, terms: pd.DataFrame | None) -> list[Callable[[], None]]:
        """The steps that write `terms`, `drift` and `rising_terms`, and count tonight among the recent nights."""
        steps: list[Callable[[], None]] = [] if terms is None else [partial(self.run.write, "terms", terms)]
        if self.drift is None:
            return steps
        shifts = pd.DataFrame([asdict(shift) | {"drifted": shift.drifted} for shift in self.drift.shifts])
        steps.append(partial(self.run.write, "drift", shifts.assign(model_id=self.drift.profile.model_id)))
        if self.rising:
            steps.append(partial(self.run.write, "rising_terms", self.drift.rising))
        return [*steps, partial(self._remember, self.drift.profile)] if self.nights else steps

    def _remember(self, profile: Profile) -> None:
        (_nights_folder(self.run) / f"{self.run.id}.json").write_text(profile.model_dump_json())
        for file in _night_files(self.run)[self.nights :]:
            file.delete()

    def _check(self, shift: Shift) -> Check:
        fix = (
            f"Tonight {shift.change}. Look at the source; if the change is real, train again with rows like these, "
            f"or raise `max_{shift.measure}` in the task's [drift]."
        )
        return between(f"drift of {shift.measure} from {shift.reference}", shift.shift, fix, high=shift.max_shift)


def watch(run: Run, task: Task, model_id: str, scored: DataFrame, total: int, rescore: bool = False) -> Watch:
    """Compare tonight's `total` scored rows (`id`, `text`, `label` and `confidence`), in one Spark job."""
    sample = _sample(scored, total, max(SAMPLE_ROWS, task.terms_rows)) if total else pd.DataFrame()
    if sample.empty or (training := _training_profile(run, task, model_id)) is None:
        return Watch(run, task, sample)
    recent = 0 if rescore else task.drift.nights  # the whole table is not to be compared with single nights
    nights = [_read(file, Profile) for file in _night_files(run)[:recent]]
    drift = find_drift(sample.head(SAMPLE_ROWS), training, [night for night in nights if night], task.drift)
    found = Watch(run, task, sample, drift, recent)
    for warning in [] if task.drift.gate else found.warnings:
        log.warning("%s: warning: %s", run.task, warning)
    if found.rising:
        log.info("%s: rising terms: %s", run.task, ", ".join(found.rising[:TERMS_SHOWN]))
    return found


def _sample(scored: DataFrame, total: int, cap: int) -> pd.DataFrame:
    """The rows whose ids hash lowest, in that order: a rerun draws the same, however its files are cut."""
    text = F.col("text").substr(1, MAX_CHARACTERS).alias("text")
    rows = scored.select(F.pmod(F.xxhash64("id"), F.lit(BUCKETS)).alias("draw"), text, "label", "confidence")
    drawn: pd.DataFrame = rows.where(F.col("draw") < int(BUCKETS * min(1, 1.1 * cap / total))).toPandas()
    return drawn.sort_values("draw", ignore_index=True).head(cap).drop(columns="draw")


def _profile_file(run: Run, model_id: str) -> Location:
    return run.warehouse.root / model_files.FOLDER / model_id / PROFILE


def _training_profile(run: Run, task: Task, model_id: str) -> TrainingProfile | None:
    file = _profile_file(run, model_id)
    if file.exists() and isinstance(profile := _read(file, TrainingProfile), TrainingProfile):
        return profile
    problem = f"The model {model_id} has a missing or damaged {PROFILE}. Restore it, or train again."
    if task.drift.gate:
        raise InputError(problem)
    run.warn(f"drift is not measured. {problem}")
    return None


def _nights_folder(run: Run) -> Location:
    return run.warehouse.root / NIGHTS / run.task


def _night_files(run: Run) -> list[Location]:
    """The newest first."""
    folder = _nights_folder(run)
    return [folder / name for name in reversed(folder.children()) if name.endswith(".json")]


def _read(file: Location, kind: type[Profile]) -> Profile | None:
    try:
        return kind.model_validate_json(file.read_text())
    except (ValidationError, UnicodeDecodeError):
        log.warning("%s is damaged, and is left out", file.path.getName())
        return None
