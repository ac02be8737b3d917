"""People's corrections as training rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from kalbur.data.labels import LabelSet, apply_mapping
from kalbur.data.near_duplicates import find_near_duplicates
from kalbur.data.words import text_key

ORIGIN = "correction"


@dataclass(frozen=True)
class Corrected:
    rows: pd.DataFrame
    counts: dict[str, int]  # what became of the corrections


def with_corrections(rows: pd.DataFrame, corrections: pd.DataFrame, mapping: Mapping[str, str]) -> Corrected:
    """Add corrections (`id`, `text` and `label`, the oldest first) to labelled rows that are already split.

    One whose text is among the rows gives them its label, and moves none to another side. Any other is a new train
    row, unless it is a near-duplicate of a test row. Reviewed rows are the hard ones, so their `origin` keeps them
    out of calibration.
    """
    corrections = corrections.assign(key=corrections.text.map(text_key)).drop_duplicates("key", keep="last")
    usable = corrections.assign(label=_in_labels_of(rows, corrections.label, mapping)).dropna(subset="label")
    keys = rows.text.map(text_key)
    relabelled = rows.assign(label=keys.map(dict(zip(usable.key, usable.label, strict=True))).fillna(rows.label))
    new = usable[~usable.key.isin(keys)].filter(["id", "text", "label", "fingerprints"]).sort_values("text")
    added = _as_train_rows(new.set_axis(rows.index.max() + 1 + pd.RangeIndex(len(new))), rows)
    counts = {
        "join the train rows": len(added),
        "label a text that the table has": len(usable) - len(new),
        "are left out as too close to a test row": len(new) - len(added),
        "are left out as the table lacks their label": len(corrections) - len(usable),
    }
    return Corrected(pd.concat([relabelled, added]) if len(added) else relabelled, counts)


def _in_labels_of(rows: pd.DataFrame, labels: pd.Series, mapping: Mapping[str, str]) -> pd.Series:
    """A correction has an earlier model's label, which may be from before `label_mapping` or after it."""
    known, written = LabelSet(rows.label.unique()), pd.Series(labels.unique(), dtype=object)
    pairs = zip(written, apply_mapping(written, mapping), strict=True)
    meant = {label: known.meant_by(label) or known.meant_by(mapped or "") for label, mapped in pairs}
    return labels.map({label: found[0] for label, found in meant.items() if len(found) == 1}).astype(object)


def _as_train_rows(new: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    if new.empty:
        return new
    test = rows.text[rows.split == "test"]
    near = find_near_duplicates(pd.concat([test, new.text]))
    new = new.assign(split="train", origin=ORIGIN, leaked=False, group=rows.group.max() + 1 + near.groups)
    return new.drop(near.closest(new.index, test.index).index)
