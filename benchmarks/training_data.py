"""Measure the training-data tools: python -m benchmarks.training_data DATA_FOLDER [SECTION ...]

Times are process CPU time on one core. Only `paper` and `leak` read test rows.
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from benchmarks.data import SETS, pool
from benchmarks.measure import cpu_timed, peak_bytes
from benchmarks.sections import Sections
from kalbur.data.audit import audit
from kalbur.data.consolidate import consolidate
from kalbur.data.labels import apply_mapping
from kalbur.data.near_duplicates import THRESHOLD, NearDuplicates, find_near_duplicates
from kalbur.data.similarity import NgramVectors
from kalbur.data.split import assign_splits
from kalbur.data.words import text_key
from kalbur.models.candidate import Candidate
from kalbur.models.training import train_model
from kalbur.text import clean

LINEAR = Candidate.of("linear")
LARGE_ROWS, LARGE_LABELS = 225_000, 1_819


def with_near_duplicates(rows: pd.DataFrame) -> tuple[pd.DataFrame, NearDuplicates]:
    near = find_near_duplicates(rows.text)
    return rows.assign(group=near.groups, leaked=near.leaked(rows.split)), near


def in_eighty(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each of the 8 departments split at random into 10 labels."""
    parts = np.random.default_rng(seed).integers(10, size=len(rows)).astype(str)
    return rows.assign(department=rows.label, label=rows.label + "#" + parts)


def department(label: str) -> str:
    return label.partition("#")[0]


def consolidation(options: argparse.Namespace) -> None:
    rows = SETS["municipal"].rows(options.data)
    for seed in range(5):
        eighty = in_eighty(rows, seed)
        mapping = consolidate(eighty, 8, 1).mapping
        index = adjusted_rand_score([department(label) for label in mapping], list(mapping.values()))
        print(f"seed {seed}: adjusted Rand index {index:.3f} at k = 8; chosen k {consolidate(eighty, None, 1).k}")


def paper(options: argparse.Namespace) -> None:
    rows = in_eighty(SETS["municipal"].rows(options.data), seed=0)
    merged = rows.assign(label=apply_mapping(rows.label, consolidate(rows, 8, 1).mapping))
    test = rows[rows.split == "test"]
    for preparation, table in (("raw", rows), ("full", rows), ("full", merged)):
        trained, seconds = cpu_timed(train_model, Candidate.of("linear", preparation), table)
        predicted = trained.classifier.predict(test.text.tolist()).label.map(department)
        accuracy = trained.evaluations["test"].summary["accuracy"]
        print(
            f"{preparation}, {table.label.nunique()} labels: accuracy {accuracy:.1%}, "
            f"right department {(predicted.to_numpy() == test.department).mean():.1%}, {seconds:.1f} s"
        )


def exact_closest(texts: pd.Series, rows: pd.Index, among: pd.Index) -> np.ndarray:
    """Each row's highest cosine with any other row in `among`, by comparing every pair."""
    twins, keys = pd.factorize(texts.map(text_key))
    vectors = NgramVectors(keys.tolist())
    queries, best = vectors[twins[rows]].T.tocsr(), np.zeros(len(rows))
    for part in np.array_split(among.to_numpy(), len(among) // 2000 + 1):
        cosines = (vectors[twins[part]] @ queries).toarray()
        best = np.maximum(best, np.where(part[:, None] == rows.to_numpy(), 0, cosines).max(axis=0))
    return best


def leak(options: argparse.Namespace) -> None:
    rows, near = with_near_duplicates(SETS["fsmtsa"].rows(options.data))
    trained = train_model(LINEAR, rows)
    findings = audit(rows, near, trained.held_back).query("kind == 'near_duplicate_across_split' and split == 'test'")
    test, seen = rows.index[rows.split == "test"], rows.index[rows.split != "test"]
    exact = (exact_closest(rows.text, test, seen) >= THRESHOLD).sum()
    print(f"given split: the audit finds {len(findings)} of {len(test)} test rows; exact search finds {exact}")
    made = assign_splits(rows.text, rows.label, None, near.groups)
    test, seen = rows.index[made == "test"], rows.index[made != "test"]
    exact = (exact_closest(rows.text, test, seen) >= THRESHOLD).sum()
    print(f"made split: exact search finds {exact} of {len(test)} test rows")
    fewer = rows.sample(frac=0.9, random_state=0)
    older = assign_splits(fewer.text, fewer.label, None, find_near_duplicates(fewer.text).groups)
    print(f"rows that change side when the last tenth is added: {(older != made[older.index]).mean():.1%}")


def flips(options: argparse.Namespace) -> None:
    rows, near = with_near_duplicates(SETS["movies"].without_test_rows(options.data))
    first, second = rows.label.unique()
    for seed in range(3):
        flipped = rows.index.isin(rows.sample(frac=0.05, random_state=seed).index)
        noisy = rows.assign(label=rows.label.mask(flipped, rows.label.map({first: second, second: first})))
        findings = audit(noisy, near, train_model(LINEAR, noisy).held_back)
        top = findings[findings.kind == "likely_wrong_label"].row[:200].astype(int)
        print(f"seed {seed}: {flipped[top].mean():.1%} of the top {len(top)} are among the {flipped.sum()} flipped")


def scale(options: argparse.Namespace) -> None:
    """Each row joins two real texts. Each text is in about four rows, so many pairs lie near the threshold."""
    real = pd.Series(clean(pool(options.data))).unique()
    random = np.random.default_rng(0)
    texts = pd.Series(random.choice(real, LARGE_ROWS) + " " + random.choice(real, LARGE_ROWS))
    labels = pd.Series(random.integers(LARGE_LABELS, size=LARGE_ROWS).astype(str), dtype=object)
    print(f"{LARGE_ROWS} rows of {texts.str.count(' ').mean() + 1:.0f} words; so far {peak_memory()}")
    near, seconds = cpu_timed(find_near_duplicates, texts)
    print(f"near-duplicates: {seconds:.1f} s, {len(near.pairs)} pairs, {peak_memory()}")
    splits, seconds = cpu_timed(assign_splits, texts, labels, None, near.groups)
    print(f"split: {seconds:.1f} s, {splits.value_counts(normalize=True).round(3).to_dict()}")
    rows = pd.DataFrame({"text": texts, "label": labels, "split": splits})
    print(f"audit without probabilities: {cpu_timed(audit, rows, near, pd.DataFrame())[1]:.1f} s")
    print(f"consolidating {LARGE_LABELS} labels: {cpu_timed(consolidate, rows, None, 1)[1]:.1f} s, {peak_memory()}")
    sample = texts.index[:500]
    close = sample[exact_closest(texts, sample, texts.index) >= THRESHOLD]
    found = near.twins.isin(near.pairs[["left", "right"]].to_numpy().ravel()) | near.twins.duplicated(keep=False)
    print(f"recall: {found[close].mean():.1%} of {len(close)} sampled rows that have a near-duplicate")


def peak_memory() -> str:
    return f"peak {peak_bytes() / 2**30:.1f} GiB"


if __name__ == "__main__":
    with threadpool_limits(1):
        Sections(__doc__, scale, consolidation, paper, leak, flips).run()
