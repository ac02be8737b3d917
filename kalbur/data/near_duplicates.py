"""Which rows say nearly the same thing. Found once for a run, then shared by the split and the audit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from kalbur.data.similarity import similar_pairs
from kalbur.data.words import text_key

THRESHOLD = 0.7


@dataclass(frozen=True)
class NearDuplicates:
    """`twins` and `groups` give each row a number, and have the index of the texts."""

    twins: pd.Series  # equal for texts that differ only in case, spacing or Turkish letters
    groups: pd.Series  # equal for twins and for the near-duplicates that a split must keep together
    pairs: pd.DataFrame  # `left` and `right` twin numbers, and their `cosine`

    def closest(self, rows: pd.Index, among: pd.Index) -> pd.DataFrame:
        """For those `rows` that have a near-duplicate in `among`: the closest one (`other`) and its `cosine`."""
        own = self.twins[rows]
        selves = pd.DataFrame({"left": own.unique(), "right": own.unique(), "cosine": 1.0})
        links = pd.concat([selves, self.pairs, self.pairs.rename(columns={"left": "right", "right": "left"})])
        others = self.twins[among].drop_duplicates()
        links = links.join(pd.Series(others.index, others.to_numpy(), name="other"), on="right", how="inner")
        best = links.sort_values("cosine", ascending=False, kind="stable").drop_duplicates("left").set_index("left")
        return own.to_frame("left").join(best, on="left", how="inner")[["other", "cosine"]]

    def leaked(self, splits: pd.Series) -> pd.Series:
        """True for each test row that has a near-duplicate among the train and validation rows.

        Rows that were added after the search, such as generated ones, are False and are not compared.
        """
        is_test = splits[self.twins.index].eq("test")
        found = self.closest(is_test.index[is_test], is_test.index[~is_test])
        return pd.Series(splits.index.isin(found.index), index=splits.index, name="leaked")


def find_near_duplicates(texts: pd.Series) -> NearDuplicates:
    """Link cleaned texts whose character n-gram cosine is 0.7 or more. The order of the rows does not matter."""
    twins, keys = pd.factorize(np.array([text_key(text) for text in texts], dtype=object), sort=True)
    pairs = similar_pairs(keys, THRESHOLD)
    groups = _join_closest_first(pairs, len(keys))
    return NearDuplicates(pd.Series(twins, texts.index), pd.Series(groups[twins], texts.index), pairs)


def _join_closest_first(pairs: pd.DataFrame, count: int) -> np.ndarray:
    """A group number for each distinct text. A cap on size stops chains of links from swallowing a side."""
    largest = max(count // 50, min(count // 10, 50), 2)
    groups = DisjointSet(range(count))
    ordered = pairs.sort_values("cosine", ascending=False, kind="stable")
    for left, right in zip(ordered["left"].tolist(), ordered["right"].tolist(), strict=True):
        if groups.subset_size(left) + groups.subset_size(right) <= largest:
            groups.merge(left, right)
    return np.array([groups[text] for text in range(count)], dtype=int)
