"""Labels as organisations write them: in many spellings, by several annotators, and regrouped by a mapping."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from kalbur.data.label_spelling import chosen_spellings, closest, misspells, outline_of, pattern_of, same_letters
from kalbur.text import mask_identifiers

_MISSING_VALUES = ("NAN", "NULL", "NA", "N/A", "<NA>", "\\N")
_EXCEL_ERRORS = ("#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
_TURKISH_EXCEL_ERRORS = ("#YOK", "#AD?", "#BAŞV!", "#DEĞER!", "#SAYI/0!", "#BÖL/0!", "#SAYI!", "#BOŞ!", "#TAŞMA!")


@dataclass(frozen=True)
class Vote:
    """The annotators' verdict. Agreement is None where it is undefined, as with one annotator."""

    labels: pd.Series  # None for ties and for rows that nobody labelled
    ties: int
    agreement: float | None  # the share of pairs of votes on one row that are equal
    alpha: float | None  # Krippendorff's alpha: 1 is full agreement, 0 is chance


class LabelSet:
    """A model's labels, found again from what a person typed."""

    def __init__(self, labels: Iterable[str]) -> None:
        self.labels = list(labels)
        self._alike: dict[str, list[str]] = defaultdict(list)
        for label in self.labels:
            self._alike[outline_of(label)].append(label)

    def meant_by(self, written: str) -> list[str]:
        """The labels that it can mean, in any spelling, or once it is masked. "KIR" can be both "kır" and "kir"."""
        fitting = self._spelled(written) or self._spelled(mask_identifiers(written))
        return [written] if written in fitting else fitting

    def spellings_of(self, written: str) -> list[str]:
        """The label that it means, and its other spellings, which an earlier model may have as labels of their own."""
        meant = {self._chosen.get(label) for label in self.meant_by(written)}
        return [label for label in self.labels if self._chosen.get(label) in meant] if len(meant) == 1 else []

    @cached_property
    def _chosen(self) -> dict[str, str]:
        return chosen_spellings(dict.fromkeys(self.labels, 1))

    def _spelled(self, written: str) -> list[str]:
        alike = self._alike.get(outline_of(written), [])
        if fitting := [label for label in alike if same_letters(written, label)]:
            return fitting
        if (pattern := pattern_of(written)).isdecimal():  # a spreadsheet turns 01 into 1
            return [label for label in self.labels if label.lstrip("0") == pattern.lstrip("0")]
        return closest(written, [label for label in alike if misspells(written, label) or misspells(label, written)])


def placeholders(real_labels: Iterable[str] = ()) -> list[str]:
    """In upper case, what programs write in a cell that has no value, less the user's real labels."""
    real = {label.strip().upper() for label in real_labels}
    return [cell for cell in (*_MISSING_VALUES, *_EXCEL_ERRORS, *_TURKISH_EXCEL_ERRORS) if cell not in real]


def without_placeholders(columns: pd.DataFrame, no_labels: Collection[str]) -> pd.DataFrame:
    """Blank the cells that are, as a whole and in any case, one of these `placeholders`."""
    return columns.mask(columns.map(lambda cell: isinstance(cell, str) and cell.strip().upper() in no_labels))


def unify(labels: pd.Series) -> pd.Series:
    """Give all the spellings of a label one form. A blank label is None."""
    trimmed = labels.astype("string").str.strip()
    chosen = chosen_spellings(trimmed.value_counts().to_dict())
    return _translate(trimmed, {old: re.sub(r"^([+-]?[0-9]+),00?$", r"\1", new) for old, new in chosen.items()})


def merges(columns: pd.DataFrame, mapping: Mapping[str, str]) -> dict[str, Counter[str]]:
    """For each label that takes in other spellings, how many cells have each of them."""
    cells = _cells(columns).astype("string").str.strip()
    unified = unify(cells)
    renamed = _renamed(unified, mapping)
    merged: dict[str, Counter[str]] = defaultdict(Counter)
    for before, after in ((cells, unified), (renamed, _respelled(renamed))):
        pairs = pd.DataFrame({"old": before, "new": after}).value_counts()
        for (old, new), count in pairs.items():
            if old != new:
                merged[new][old] += count
    return dict(sorted(merged.items()))


def lookalikes(labels: Iterable[str]) -> list[list[str]]:
    """The groups of labels that differ only in Turkish letters."""
    groups = defaultdict(list)
    for label in sorted(labels):
        groups[outline_of(label)].append(label)
    return [group for group in groups.values() if len(group) > 1]


def vote(columns: pd.DataFrame) -> Vote:
    """Give each row the label with the most votes, from one column per annotator."""
    cells = _cells(columns)
    ballots = pd.DataFrame({"row": cells.index // columns.shape[1], "label": unify(cells)})
    tally = ballots.value_counts(sort=False).rename("votes").reset_index()
    leaders = tally[tally["votes"] == tally.groupby("row")["votes"].transform("max")]
    winners = leaders.drop_duplicates("row", keep=False).set_index("row")["label"]
    labels = _translate(pd.Series(range(len(columns)), index=columns.index), winners.to_dict())
    return Vote(labels, leaders["row"].nunique() - len(winners), *_agreement(tally))


def mask_labels(labels: pd.Series, known: Collection[str] = ()) -> pd.Series:
    """Mask the identifiers in unified labels, unless that would make two labels one or a model knows them unmasked."""
    masked = {label: mask_identifiers(label) for label in labels.dropna().unique()}
    chosen = chosen_spellings(Counter(masked.values()))
    sharers = Counter(chosen[text] for text in masked.values())
    outlines = set(map(outline_of, known))
    as_written = {label for label, text in masked.items() if sharers[chosen[text]] > 1 or outline_of(label) in outlines}
    return _translate(labels, masked | {label: label for label in as_written})


def apply_mapping(labels: pd.Series, mapping: Mapping[str, str]) -> pd.Series:
    """Rename labels, whatever their spelling. A label that the mapping lacks stays as it is."""
    return _respelled(_renamed(labels, mapping))


def successors(before: Iterable[str], now: Collection[str], real_labels: Iterable[str] = ()) -> dict[str, str | None]:
    """Map an earlier model's labels to their spellings among a later one's. A label that is lost maps to itself.

    What was never one label maps to None: a placeholder, or a mask that stood for several of the later labels.
    """
    known = LabelSet(now)
    masked = set(map(mask_identifiers, now))
    no_labels = placeholders(real_labels)

    def successor(label: str) -> str | None:
        meant = known.meant_by(label)
        if len(meant) == 1:
            return meant[0]
        return None if label.upper() in no_labels or label in masked else label

    return {label: successor(label) for label in before}


def _cells(columns: pd.DataFrame) -> pd.Series:
    return pd.Series(columns.to_numpy(dtype=object).ravel())


def _renamed(labels: pd.Series, mapping: Mapping[str, str]) -> pd.Series:
    present = list(labels.dropna().unique())
    spelling = chosen_spellings(dict.fromkeys([*mapping, *present], 1))
    targets = {spelling.get(old): new for old, new in mapping.items()}
    renamed = {label: mapping.get(label) or targets.get(spelling.get(label), label) for label in present}
    return _translate(labels, renamed).astype("string").str.strip()


def _respelled(labels: pd.Series) -> pd.Series:
    return _translate(labels, chosen_spellings(labels.value_counts().to_dict()))


def _translate(values: pd.Series, table: Mapping) -> pd.Series:
    return pd.Series([table.get(value) for value in values], index=values.index, name=values.name, dtype=object)


def _agreement(tally: pd.DataFrame) -> tuple[float | None, float | None]:
    """Pairwise agreement and Krippendorff's alpha, over the rows with two votes or more."""
    tally = tally.assign(cast=tally.groupby("row")["votes"].transform("sum")).query("cast > 1")
    if tally.empty:
        return None, None
    votes, others, total = tally["votes"], tally["cast"] - 1, tally["votes"].sum()
    pairwise = float((votes * (votes - 1)).sum() / (votes * others).sum())
    observed = (votes * (votes - 1) / others).sum() / total
    per_label = tally.groupby("label")["votes"].sum()
    by_chance = (per_label * (per_label - 1)).sum() / (total * (total - 1))
    return pairwise, float((observed - by_chance) / (1 - by_chance)) if by_chance < 1 else None
