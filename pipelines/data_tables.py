"""What training records of its data: `terms`, `label_stats` and `data_audit`."""

import pandas as pd

from kalbur.config import Task
from kalbur.data.audit import audit
from kalbur.models.candidate import Candidate
from kalbur.models.training import Trained, finished, fitted
from kalbur.text import Preparation
from pipelines.dataset import Dataset
from pipelines.run import Run
from pipelines.terms import top_terms

FINDINGS_PER_KIND = 5_000


def write_exploration(run: Run, task: Task, rows: pd.DataFrame, preparations: list[Preparation]) -> pd.DataFrame:
    """Write `terms` and `label_stats`, before and after each preparation. Returns the latter."""
    by_name = {preparation.name: preparation for preparation in [Preparation("raw"), *preparations]}
    texts = [
        rows[["label"]].assign(preparation=name, text=preparation.apply(rows.text.tolist()))
        for name, preparation in by_name.items()
    ]
    if task.terms_rows:
        sampled = pd.concat([frame.sample(min(len(frame), task.terms_rows), random_state=0) for frame in texts])
        run.write("terms", top_terms(run.warehouse.spark, sampled, task.terms_top))
    lengths = pd.concat([frame.assign(text=[len(text.split()) for text in frame.text]) for frame in texts])
    groups = pd.concat([lengths.assign(label=None), lengths]).groupby(
        ["preparation", "label"], dropna=False, sort=False
    )
    stats = groups.text.agg(rows="size", mean_words="mean", median_words="median", max_words="max").reset_index()
    run.write("label_stats", stats)
    return stats


def write_audit(run: Run, data: Dataset, linear: Trained | None = None) -> pd.Series:
    """Write `data_audit`. Returns the number of findings of each kind, which the table's cap does not cut."""
    linear = linear or finished(fitted(Candidate.of("linear"), data.rows), data.rows)
    findings = audit(data.rows, data.near_duplicates, linear.held_back)
    findings = findings.assign(rank=findings.groupby("kind").cumcount() + 1, id=findings.row.map(data.rows.id))
    findings["other_id"] = findings.other_text.map(data.rows.drop_duplicates("text").set_index("text").id)
    run.write("data_audit", findings[findings["rank"] <= FINDINGS_PER_KIND])
    return findings.kind.value_counts(sort=False)
