"""Sends a task's least sure rows out for review, and takes the answers in."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from kalbur.errors import InputError, redact
from kalbur.review import sheet
from kalbur.review.choice import candidates_for, choose
from kalbur.review.verdicts import REFUSED, TEXT_CHANGED, Correction, Verdict, judge
from kalbur.text import Masking, clean
from pipelines import corrections, registry
from pipelines.run import Run, recorded_run
from pipelines.sources import read_source, source_failures
from pipelines.warehouse import Warehouse

MISMATCH = "Its text has changed since the export, or its id or check cell was altered. Export it again."


@dataclass
class Imported:
    counts: Counter[str] = field(default_factory=Counter)
    refusals: list[str] = field(default_factory=list)


def export_rows(warehouse: Warehouse, name: str, file: Path, count: int, masking: Masking) -> int:
    """Write at most `count` rows, and return how many. With none to review, no file is made."""
    labels, classified = registry.find_model(warehouse, name).labels, _classified(warehouse, name)
    by_model = classified.where(F.col("labelled_by") == "model")
    order = F.struct(~F.col("needs_review"), "confidence", "id")
    least_sure = by_model.groupBy("text_hash").agg(F.min(order).alias("first")).orderBy("first")
    ids = least_sure.limit(candidates_for(count)).select("first.id")  # so that no text is shuffled
    text = F.col("text").substr(1, sheet.MAX_CELL + 1).alias("text")
    columns = ["label", "confidence", "runner_up", "needs_review", "text_hash"]
    candidates = by_model.join(F.broadcast(ids), "id", "left_semi").select(*columns, text, F.col("id").cast("string"))
    reviewed = [row.text for row in classified.where(F.col("labelled_by") == "person").select(text).collect()]
    if len(chosen := choose(candidates.toPandas(), count, reviewed)):
        # What is stored is masked again only by the next night.
        sheet.write_sheet(file, chosen.assign(text=clean(chosen.text.tolist(), masking)), labels)
    return len(chosen)


def import_rows(warehouse: Warehouse, name: str, file: str, masking: Masking) -> Imported:
    """Apply the file's labels. A row that is refused does not stop the others."""
    with recorded_run(warehouse, name, "review") as run:
        labels, id_type = (
            registry.find_model(warehouse, name).labels,
            _classified(warehouse, name).schema["id"].dataType,
        )
        lines, blank = _read_sheet(warehouse, file)
        with warehouse.lock(f"{name}.classify"):
            corrections.create(warehouse, name, id_type)
            imported = _take(run, lines, labels, origin=redact(Path(file).name))
            corrections.apply_pending(run, labels, masking)
        imported.counts["blank"] = blank
        run.facts |= {"rows_read": len(lines) + blank, "rows_quarantined": len(imported.refusals)}
        run.facts |= {"rows_unchanged": imported.counts["already there"], "rows_classified": imported.counts["applied"]}
    return imported


def apply_waiting(warehouse: Warehouse, name: str, masking: Masking) -> int:
    """Settle the corrections that were inserted with SQL, without waiting for the night."""
    with recorded_run(warehouse, name, "review") as run, warehouse.lock(f"{name}.classify"):
        count = corrections.apply_pending(run, registry.find_model(warehouse, name).labels, masking)
        run.facts["rows_classified"] = count
    return count


def _classified(warehouse: Warehouse, name: str) -> DataFrame:
    if not warehouse.has(f"{name}_classified"):
        raise InputError(f"Nothing is classified yet. Run `kalbur classify --task {name}` first.")
    return warehouse.read(f"{name}_classified")


def _read_sheet(warehouse: Warehouse, file: str) -> tuple[list[Row], int]:
    """The lines that have a label, each with its `row`, and how many have none."""
    frame = read_source(warehouse.spark, file, Path.cwd(), ["id", "label", "check"], optional=["row"])
    with source_failures(file):
        cells = frame.select(*(F.col(name).cast("string") for name in frame.columns)).collect()
    lines = [
        Row(row=line.asDict().get("row") or number, id=line.id or "", label=line.label, check=line.check or "")
        for number, line in enumerate(cells, start=2)
        if line.label and line.label.strip()
    ]
    return lines, len(cells) - len(lines)


def _take(run: Run, lines: list[Row], labels: list[str], origin: str) -> Imported:
    """Judge the lines, and submit those that are sound and new."""
    if not lines:
        return Imported()
    ids = (reading for line in lines for reading in sheet.readings(line.id))
    rows = corrections.classified_rows(run.warehouse, run.task, ids)
    verdicts = judge(
        [_correction(line, rows) for line in lines], {key: row.text_hash for key, row in rows.items()}, labels
    )
    earlier, imported, new = _imported_before(run, origin), Imported(), {}
    for line, verdict in zip(lines, verdicts, strict=True):
        given = verdict.correction
        if verdict.status == REFUSED:
            imported.refusals.append(_refusal(line, verdict))
            continue
        row = rows[str(given.id)]
        if row.labelled_by == "person" and verdict.label in (row.label, earlier.get((given.id, given.text_hash))):
            imported.counts["already there"] += 1
        else:
            imported.counts["applied"] += 1
            new[given.id] = (given.id, verdict.label, given.text_hash, origin)
    if new:
        corrections.submit(run.warehouse, run.task, list(new.values()))
    return imported


def _correction(line: Row, rows: Mapping[str, Row]) -> Correction:
    """The check cell tells which reading of the id is meant, and whether the text is still the same."""
    found, label = [reading for reading in sheet.readings(line.id) if reading in rows], sheet.label_in(line.label)
    for row_id in found:
        if sheet.check_of(row_id, rows[row_id].text_hash) == line.check.strip().lower():
            return Correction(row_id, label, rows[row_id].text_hash)
    return Correction(found[0] if found else line.id or None, label, text_hash="")


def _imported_before(run: Run, origin: str) -> dict[tuple[str | None, str | None], str]:
    """What a file of this name last said of each row. Said again, it does not undo a newer correction."""
    if (applied := corrections.applied(run.warehouse, run.task)) is None:
        return {}
    own = applied.where(F.col("origin") == origin).groupBy(F.col("id").cast("string"), "text_hash")
    return {
        (row_id, text_hash): label for row_id, text_hash, label in own.agg(F.max_by("label", "settled_at")).collect()
    }


def _refusal(line: Row, verdict: Verdict) -> str:
    reason = MISMATCH if verdict.reason == TEXT_CHANGED else verdict.reason
    number = line.row if str(line.row).isdecimal() else "?"
    return f"row {number}, id {redact(verdict.correction.id or '')[:80]!r}: {reason}"
