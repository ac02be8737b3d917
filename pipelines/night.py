"""A planned night: its gate, its scoring and its commits."""

import logging
import math
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce

from pyspark import Accumulator
from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from expectations import gate
from kalbur.config import Task
from kalbur.errors import InputError, KalburError
from kalbur.models.kinds import MODELS
from pipelines import changes, corrections, drift, model_files
from pipelines.daily import write_daily
from pipelines.fitted import fingerprinter_of
from pipelines.outputs import Outputs
from pipelines.plan import OUTCOMES, Counts
from pipelines.progress import reporting
from pipelines.remasking import Remasking
from pipelines.repinning import repin
from pipelines.run import Run
from pipelines.session import is_local, setting
from pipelines.staging import Staged, Staging
from pipelines.threads import in_background, side_by_side
from udfs.scoring import scoring_udf

log = logging.getLogger(__name__)

COMMIT_ROWS, NEURAL_COMMIT_ROWS = 5_000_000, 1_000_000
MAX_PARTS = 20  # each part reads the whole plan, and the published ids
ROWS_PER_TASK, FEWEST_ROWS_PER_TASK, MAX_TASKS_PER_CORE = 2_500, 100, 100
BATCH_ROWS, BATCH_BYTES = "spark.sql.execution.arrow.maxRecordsPerBatch", 2**24  # Spark counts only the rows


@dataclass
class Night:
    run: Run
    task: Task
    model: Row
    outputs: Outputs
    plan: DataFrame
    counts: Counts
    rescore: bool
    derived_ids: bool  # the ids are salted hashes, made by this task or by its first level

    def check(self, checks: list[gate.Check]) -> None:
        task, counts, published = self.task, self.counts, self.outputs.read(self.outputs.classified)
        self.run.facts["rows_read"] = counts.read
        if not task.id and task.mode == "append" and (lost := changes.deleted(self.plan, published).count()):
            raise InputError(
                f"{lost:,} classified rows are not in the source as they were: they were removed or edited, or `text`, "
                "`keep` or `updated_at` has changed. With no `id` setting, a row is known only by those columns. "
                'Set mode = "snapshot" to mirror the source, '
                "keep old rows in the source, or start a task with an `id` column."
            )
        checks += gate.night_suite(task.gate, fresh=counts.fresh, quarantined=counts.quarantined, copies=counts.copies)
        if task.mode == "snapshot" and (size := published.count()):
            checks += gate.snapshot_suite(task.gate, source_ids=counts.ids, published_rows=size)
        self.run.gate(checks, self._reasons)
        if counts.outdated:
            log.info(f"{self.run.task}: skipping {counts.outdated:,} older than the published version")

    def publish(self, staging: Staging) -> None:
        first = self._stage(staging, 0)
        seen = self._watch(first)  # the last gate: no label changes before it
        corrections.apply_pending(self.run, self.model.labels, self.task.masking.rules)
        with in_background(seen.terms, self.run.write_checks) as (terms, _):
            self._commit(staging, first)
        side_by_side(*seen.records(terms.result()), partial(write_daily, self.run))

    def _commit(self, staging: Staging, first: Staged) -> None:
        """The first part holds every change to a published row. Any further ones only add new ids."""
        run, outputs, parts = self.run, self.outputs, len(self._part_sizes)
        staging.begin_publishing()
        repin(outputs, self.task, first, self._masker.fingerprinter, self.derived_ids)
        outputs.prepare()
        if outputs.rewrites:
            self._mask_again()
        outputs.publish(self._corrected(first), replaces=self.rescore or self.counts.to_replace > 0)
        outputs.finish()
        devices = set(first.devices)
        for part in range(1, parts):
            log.info("%s: %d of %d parts are published", run.task, part, parts)
            later = self._stage(staging, part)
            repin(outputs, self.task, later, self._masker.fingerprinter, self.derived_ids)
            outputs.publish(self._corrected(later), replaces=False)
            devices.update(later.devices)
        outputs.release(first)
        run.facts |= {f"rows_{name}": getattr(self.counts, name) for name in OUTCOMES}
        run.facts |= {"rows_deleted": first.count("delete"), "device": ", ".join(sorted(devices)) or None}

    def _mask_again(self) -> None:
        """Mask what is stored by tonight's rules. Rows that are still in the source are then refreshed from it."""
        run = self.run
        log.info("%s: masking the stored rows again", run.task)
        remasking = Remasking(run.warehouse, run.task, self.task.masking.rules, self._masker.fingerprinter)
        if self.outputs.masking_changed:
            remasking.mask_terms_and_reports()
            remasking.mask_other_tables()
        remasking.mask_classified(self.outputs.settings.kept)
        if self.outputs.masks_anew:
            run.warn(
                "what is stored was masked again, but older versions of the tables are as they were. "
                "`kalbur maintain --purge-history` deletes them."
            )

    def _corrected(self, staged: Staged) -> Staged:
        """The changes, in which each scored row that a person has corrected has that label."""
        if not staged.count("score"):
            return staged
        staged = replace(staged, rows=corrections.with_corrections(self.run.warehouse, self.run.task, staged.rows))
        if self.rescore and (stale := staged.of("score").where(~F.col("label").isin(self.model.labels)).count()):
            self.run.warn(f"{stale:,} corrected rows have a label that the model lacks. Correct them again.")
        return staged

    @cached_property
    def _masker(self) -> changes.Masker:
        return changes.Masker(self.task, self.outputs.settings.kept, fingerprinter_of(self.run.warehouse))

    def _watch(self, staged: Staged) -> drift.Watch:
        scored = staged.of("score")
        seen = drift.watch(self.run, self.task, self.model.model_id, scored, staged.count("score"), self.rescore)
        if seen.checks:
            self.run.gate(seen.checks)
        self.run.warnings += seen.warnings
        return seen

    @cached_property
    def _part_sizes(self) -> list[int]:
        """How many source rows each part scores."""
        if self._parts == 1:
            return [self.counts.classified]
        counted = self.plan.where(F.col("change") == "score").groupBy(self._part()).count().collect()
        sizes: dict[int, int] = dict(counted)
        return [sizes.get(part, 0) for part in range(self._parts)]

    @cached_property
    def _parts(self) -> int:
        if self.derived_ids and not self.counts.published and self.outputs.classified in self.outputs.existing:
            return 1  # every id is new, as after a new secret: a corrected row must go and come back in one part
        rows = self.task.commit_rows or (NEURAL_COMMIT_ROWS if MODELS[self.model.model].neural else COMMIT_ROWS)
        return min(max(1, math.ceil(self.counts.to_add / rows)), MAX_PARTS)

    def _part(self) -> Column:
        return F.when(F.col("published"), 0).otherwise(F.pmod(F.xxhash64("id", F.lit("part")), F.lit(self._parts)))

    def _stage(self, staging: Staging, part: int) -> Staged:
        spark, started = self.plan.sparkSession, F.lit(self.run.started_at)
        rows, total = self._to_score(part)
        progress = spark.sparkContext.accumulator(0)
        found = [self._scored(rows, total, progress)] if total else []
        found += self._other_changes() if part == 0 else []
        blank = spark.range(1).limit(0).select(*(F.lit("").alias(name) for name in ("change", "device")))
        union = reduce(partial(DataFrame.unionByName, allowMissingColumns=True), found, blank)
        stamp = {"run_id": F.lit(self.run.id), "model_id": F.lit(self.model.model_id)}
        union = union.withColumns(
            stamp | dict.fromkeys(("classified_at", "first_classified_at", "quarantined_at"), started)
        )
        batch = min(int(str(spark.conf.get(BATCH_ROWS))), math.ceil(BATCH_BYTES / (self.counts.mean_bytes or 1)))
        with reporting(self.run.task, progress, total), setting(spark, BATCH_ROWS, batch):
            staged = staging.stage(union, str(min(part, 1)))
        if staged.count("score") != total or (part == 0 and staged.count("reject") != self.counts.to_reject):
            raise KalburError("The source changed while it was being scored. Run again.")
        return staged

    def _to_score(self, part: int) -> tuple[DataFrame, int]:
        plan = self.plan.where(self._part() == part) if self._parts > 1 else self.plan
        rows, total = changes.to_score(plan), self._part_sizes[part]
        if self.rescore and part == 0:
            stored = changes.left_behind(self.plan, self.outputs.read(self.outputs.classified), self.task)
            return rows.unionByName(stored), total + stored.count()
        return rows, total

    def _scored(self, rows: DataFrame, total: int, progress: Accumulator[int]) -> DataFrame:
        context, model_id = self.plan.sparkSession.sparkContext, self.model.model_id
        log.info(f"{self.run.task}: {total:,} to score, with {model_id}")
        model_files.ship(self.run.warehouse, model_id)
        # Settling has spread the rows by id. Only a slow model is worth a second shuffle.
        if not MODELS[self.model.model].fast:
            rows = rows.repartition(_partitions(total, context.defaultParallelism))
        local = is_local(str(context.master))
        masking = self.task.masking.rules
        predict = scoring_udf(model_id, local, progress, self._masker.fingerprinter, self.task.top_words, masking)
        return changes.scored(rows, predict, self._masker)

    def _other_changes(self) -> list[DataFrame]:
        plan, task, counts, outputs = self.plan, self.task, self.counts, self.outputs
        found = []
        if counts.to_refresh:
            found.append(changes.refreshed(plan, self._masker))
        if counts.to_reject:
            found += [changes.rejected(plan, self._masker), changes.withdrawn(plan)]
        if task.mode == "snapshot":
            found.append(changes.deleted(plan, outputs.read(outputs.classified)))
        if not outputs.read(outputs.quarantine).isEmpty():
            found.append(changes.released(plan, outputs.read(outputs.quarantine), task))
        return found

    def _reasons(self) -> str:
        reasons = self.plan.where(F.col("outcome") == "quarantined").groupBy("reason").count().orderBy("reason")
        return "\n".join(f"  {count:,} rows: {reason}" for reason, count in reasons.collect())


def _partitions(rows: int, cores: int) -> int:
    """The same number of tasks for each core, short enough to show progress and to be cheap to retry."""
    each = math.ceil(rows / cores / ROWS_PER_TASK)
    return max(1, min(cores * min(each, MAX_TASKS_PER_CORE), rows // FEWEST_ROWS_PER_TASK))
