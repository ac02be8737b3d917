"""Proposes a mapping from hundreds of overlapping labels to a few classes."""

import math
from collections import Counter
from dataclasses import dataclass
from heapq import nlargest
from pathlib import Path

import numpy as np
import pandas as pd

from kalbur.data.clustering import cluster, place_labels, silhouettes
from kalbur.data.mapping_file import write_mapping
from kalbur.data.words import WORD, text_key
from kalbur.errors import InputError
from kalbur.text import STOP_WORDS, lower

OTHER = "other"
_SAMPLE_ROWS, _LEAST_SAMPLE_PER_LABEL = 50_000, 25
_TOP_WORDS = 5


@dataclass(frozen=True)
class Consolidation:
    labels: pd.DataFrame  # `label`, `cluster`, `rows` and `top_words`, by cluster and then by size
    clusters: pd.DataFrame  # `cluster`, `labels`, `rows` and `top_words`; the largest first, and "other" last
    k: int
    silhouettes: dict[int, float]  # for each k that was tried; empty when k was given

    @property
    def mapping(self) -> dict[str, str]:
        return dict(zip(self.labels["label"], self.labels["cluster"], strict=True))

    def write(self, path: Path | str) -> None:
        """Write the mapping for the user to edit, with sizes and top words as comments."""
        write_mapping(
            path,
            self.mapping,
            {row.label: f"{row.rows} rows: {row.top_words}" for row in self.labels.itertuples()},
            {
                row.cluster: f"{row.labels} labels, {row.rows} rows: {row.top_words}"
                for row in self.clusters.itertuples()
            },
        )


def consolidate(rows: pd.DataFrame, k: int | None, min_rows: int) -> Consolidation:
    """Cluster the labels by their texts, without reading test rows. Each cluster is named after its largest label.

    Labels with fewer than `min_rows` rows go to "other", on top of the k clusters. With no k, the best silhouette wins.
    """
    seen = rows[rows["split"] != "test"] if "split" in rows else rows
    sizes = seen["label"].value_counts().reindex(sorted(rows["label"].dropna().unique()), fill_value=0)
    sizes = sizes.sort_values(ascending=False, kind="stable")
    common = sizes.index[sizes >= max(min_rows, 1)]
    _check(k, len(common), min_rows)
    sample = _sample(seen)
    placed = sample[sample["label"].isin(common)]
    places = place_labels([text_key(text) for text in placed["text"]], common.get_indexer(placed["label"]))
    scores = {} if k else silhouettes(places)
    numbers = cluster(places, k or max(scores, key=scores.__getitem__, default=len(common)))
    names = common.to_series().groupby(numbers).transform("first").reindex(sizes.index, fill_value=OTHER)
    return Consolidation(*_describe(names, sizes, sample), len(set(numbers)), scores)


def _check(k: int | None, labels: int, min_rows: int) -> None:
    if labels < 2:
        raise InputError(f"Fewer than two labels have {min_rows} rows or more. Lower --min-rows, or label more rows.")
    if k is not None and not 2 <= k <= labels:
        raise InputError(
            f"Cannot make {k} clusters from the {labels} labels that have {min_rows} rows or more. "
            f"Give --k from 2 to {labels}, or lower --min-rows."
        )


def _sample(rows: pd.DataFrame) -> pd.DataFrame:
    """An equal cap on each label's rows, which bounds memory."""
    cap = max(_LEAST_SAMPLE_PER_LABEL, _SAMPLE_ROWS // rows["label"].nunique())
    return rows.sample(frac=1, random_state=np.random.default_rng(0)).groupby("label").head(cap)


def _describe(names: pd.Series, sizes: pd.Series, sample: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    words = [set(WORD.findall(lower(text))) - STOP_WORDS for text in sample["text"]]
    labels = pd.DataFrame({"label": sizes.index, "cluster": names.to_numpy(), "rows": sizes.to_numpy()})
    labels["top_words"] = labels["label"].map(_top_words(words, sample["label"])).fillna("")
    clusters = labels.groupby("cluster", as_index=False).agg(labels=("label", "size"), rows=("rows", "sum"))
    clusters["top_words"] = clusters["cluster"].map(_top_words(words, sample["label"].map(names))).fillna("")
    order = np.lexsort([-clusters["rows"], clusters["cluster"] == OTHER])
    clusters = clusters.iloc[order].reset_index(drop=True)
    ranks = pd.Index(clusters["cluster"]).get_indexer(labels["cluster"])
    return labels.iloc[np.argsort(ranks, kind="stable")].reset_index(drop=True), clusters


def _top_words(rows: list[set[str]], owners: pd.Series) -> dict[str, str]:
    """For each owner, the words that most set its rows apart from all rows."""
    overall: Counter[str] = Counter()
    counts: dict[str, Counter[str]] = {owner: Counter() for owner in owners.unique()}
    for words, owner in zip(rows, owners, strict=True):
        overall.update(words)
        counts[owner].update(words)

    def telling(own: Counter[str], share: float) -> str:
        scored = ((count * math.log(count / (share * overall[word])), word) for word, count in own.items())
        return ", ".join(word for _, word in nlargest(_TOP_WORDS, scored))

    return {owner: telling(counts[owner], share) for owner, share in owners.value_counts(normalize=True).items()}
