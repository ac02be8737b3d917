"""Fits a run's candidates, spread over the executors. One that fails does not stop the others."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd
from pyspark import SparkContext

from kalbur.config import Training
from kalbur.errors import InputError, KalburError, describe
from kalbur.evaluation.metrics import evaluate
from kalbur.lineup import combinations, lineup
from kalbur.models.candidate import Candidate, Options
from kalbur.models.combine import combine
from kalbur.models.training import Trained, fitted, fold_numbers, is_real, predict_fold, train_model
from pipelines.distributed import on_processes, use_driver_gpus

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Failure:
    candidate: Candidate
    error: KalburError

    @classmethod
    def of(cls, candidate: Candidate, error: Exception) -> "Failure":
        return cls(candidate, (InputError if isinstance(error, InputError) else KalburError)(describe(error)))


@dataclass(frozen=True)
class Fit:
    """One independent piece of work. `work` is called with the candidate, the rows and `options=`."""

    candidate: Candidate
    work: Callable[..., object]

    @property
    def needs_driver(self) -> bool:
        """Neural models take all its cores or its GPU, and a user's files are on its disk."""
        return self.candidate.kind.neural or any(isinstance(value, Path) for _, value in self.candidate.settings)

    def attempt(self, rows: pd.DataFrame, options: Options) -> object:
        work = partial(self.work, self.candidate, rows, options=options)
        try:
            processes = getattr(self.candidate.settings, "processes", 1)
            return work() if processes == 1 else on_processes(processes, work)
        except Exception as error:
            return Failure.of(self.candidate, error)


def _validation_accuracy(candidate: Candidate, rows: pd.DataFrame, options: Options) -> float:
    return fitted(candidate, rows, options).validation_accuracy


@dataclass(frozen=True)
class Contest:
    context: SparkContext
    task: str
    rows: pd.DataFrame
    options: Options

    def hold(self, training: Training) -> list[Trained | Failure]:
        """One result for each entry of the line-up, then one for each model that combines others."""
        use_driver_gpus(self.context)
        entries, refused = self._admit(lineup(training))
        winners = [self._search(entry) for entry in entries]
        log.info("%s: training %s", self.task, ", ".join(map(str, winners)) or "nothing")
        results = self._spread([Fit(candidate, train_model) for candidate in winners], tell=True) + refused
        if training.folds:
            results = [entry for result in results for entry in self._cross_validated(result, training.folds)]
        return results + [self._combined(candidate, results) for candidate in combinations(training)]

    def _admit(self, entries: list[list[Candidate]]) -> tuple[list[list[Candidate]], list[Failure]]:
        """Turn away the models that cannot fit a table of this size, before any other keeps the user waiting."""
        admitted, refused = [], []
        for entry in entries:
            try:
                entry[0].check_size(int(self.rows.split.eq("train").sum()), self.rows.label.nunique())
                admitted.append(entry)
            except InputError as error:
                log.warning("%s: %s", self.task, error)
                refused.append(Failure(entry[0], error))
        return admitted, refused

    def _search(self, entry: list[Candidate]) -> Candidate:
        if len(entry) == 1:
            return entry[0]
        scores = self._spread([Fit(candidate, _validation_accuracy) for candidate in entry])
        for candidate, score in zip(entry, scores, strict=True):
            shown = f"failed: {score.error}" if isinstance(score, Failure) else f"validation accuracy {score:.4f}"
            log.info("%s: search: %s: %s", self.task, candidate, shown)
        accuracies = [-1 if isinstance(score, Failure) else score for score in scores]
        return entry[accuracies.index(max(accuracies))]

    def _cross_validated(self, trained: Trained | Failure, count: int) -> list[Trained | Failure]:
        """Folds are cut from the train and validation rows, so the test rows still play no part in any choice."""
        if isinstance(trained, Failure):
            return [trained]
        log.info("%s: cross-validating %s in %d folds", self.task, trained.candidate, count)
        seen = self.rows[self.rows.split != "test"]
        folds = [fold.index for _, fold in seen.groupby(fold_numbers(seen, count))]
        parts = self._spread([Fit(trained.candidate, partial(predict_fold, held_out=fold)) for fold in folds])
        if failed := [part for part in parts if isinstance(part, Failure)]:
            return [trained, Failure(replace(trained.candidate, variant="cross-validation"), failed[0].error)]
        real = seen[is_real(seen)]
        evaluation = evaluate(real.label, pd.concat(parts)[real.index])
        return [replace(trained, evaluations=trained.evaluations | {"cross_validation": evaluation})]

    def _combined(self, candidate: Candidate, results: Sequence[Trained | Failure]) -> Trained | Failure:
        members = [best for model in candidate.kind.members if (best := best_of(results, model))]
        if len(members) < len(candidate.kind.members):
            return Failure(candidate, KalburError("It needs both linear and transformer, and one failed."))
        try:
            return combine(candidate, members, self.rows, self.options)
        except Exception as error:
            return Failure.of(candidate, error)

    def _spread(self, fits: list[Fit], tell: bool = False) -> list:
        """Each fit is a Spark job of its own, so that even a worker's death fails only that one."""
        remote = [fit for fit in fits if not fit.needs_driver]
        shared = self.context.broadcast((self.rows, self.options)) if len(remote) > 1 else None

        def run(fit: Fit) -> object:
            if shared is None or fit.needs_driver:
                result = fit.attempt(self.rows, self.options)
            else:
                try:
                    [result] = self.context.parallelize([fit], 1).map(lambda one: one.attempt(*shared.value)).collect()
                except Exception as error:
                    result = Failure.of(fit.candidate, error)
            if tell:
                ending = f"failed: {result.error}" if isinstance(result, Failure) else "done"
                log.info("%s: %s %s", self.task, fit.candidate, ending)
            return result

        with ThreadPoolExecutor(self.context.defaultParallelism) as pool:
            done = iter(list(pool.map(run, remote)))
        if shared:
            shared.unpersist()
        return [run(fit) if fit.needs_driver else next(done) for fit in fits]


def best_of(results: Sequence[Trained | Failure], model: str | None = None) -> Trained | None:
    """The most accurate on validation rows, of all or of one model. A tie goes to the first listed."""
    trained = [r for r in results if isinstance(r, Trained) and model in (None, r.candidate.model)]
    return max(trained, key=lambda result: result.validation_accuracy, default=None)
