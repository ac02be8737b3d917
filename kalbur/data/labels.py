"""Labels as organisations write them: in many spellings, by several annotators, and regrouped by a mapping."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from kalbur.text.casing import compose, lower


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
            self._alike[_outline(_pattern(label))].append(label)

    def meant_by(self, written: str) -> list[str]:
        """The labels that it can mean, in any case or spacing. "KIR" can be both "kır" and "kir"."""
        pattern = _pattern(written)
        fitting = [label for label in self._alike.get(_outline(pattern), ()) if _fits(pattern, _pattern(label))]
        if not fitting and pattern.isdecimal():  # a spreadsheet turns 01 into 1
            fitting = [label for label in self.labels if label.lstrip("0") == pattern.lstrip("0")]
        return [written] if written in fitting else fitting


def unify(labels: pd.Series) -> pd.Series:
    """Spell labels that differ only in case or spacing as their commonest form. A blank label is None."""
    trimmed = labels.astype("string").str.strip()
    return _translate(trimmed, _commonest_spellings(trimmed.value_counts().to_dict()))


def vote(columns: pd.DataFrame) -> Vote:
    """Give each row the label with the most votes, from one column per annotator."""
    cells = pd.Series(columns.to_numpy(dtype=object).ravel())
    ballots = pd.DataFrame({"row": cells.index // columns.shape[1], "label": unify(cells)})
    tally = ballots.value_counts(sort=False).rename("votes").reset_index()
    leaders = tally[tally["votes"] == tally.groupby("row")["votes"].transform("max")]
    winners = leaders.drop_duplicates("row", keep=False).set_index("row")["label"]
    labels = _translate(pd.Series(range(len(columns)), index=columns.index), winners.to_dict())
    return Vote(labels, leaders["row"].nunique() - len(winners), *_agreement(tally))


def apply_mapping(labels: pd.Series, mapping: Mapping[str, str]) -> pd.Series:
    """Rename labels, whatever their case or spacing. A label that the mapping lacks stays as it is."""
    present = list(labels.dropna().unique())
    spelling = _commonest_spellings(dict.fromkeys([*mapping, *present], 1))
    targets = {spelling.get(old): new for old, new in mapping.items()}
    renamed = {label: mapping.get(label) or targets.get(spelling.get(label), label) for label in present}
    return unify(_translate(labels, renamed))


def _translate(values: pd.Series, table: Mapping) -> pd.Series:
    return pd.Series([table.get(value) for value in values], index=values.index, name=values.name, dtype=object)


def _commonest_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Map each spelling that is not blank to the commonest spelling of the same label."""
    patterns = {spelling: pattern for spelling in counts if (pattern := _pattern(spelling))}
    by_frequency = sorted(patterns, key=lambda spelling: (-counts[spelling], spelling))
    alike: dict[str, list[str]] = defaultdict(list)
    identity = {}
    for spelling in sorted(by_frequency, key=lambda spelling: patterns[spelling].count("I")):
        pattern = patterns[spelling]
        identity[spelling] = _settle(pattern, alike[_outline(pattern)])
    commonest = {identity[spelling]: spelling for spelling in reversed(by_frequency)}
    return {spelling: commonest[identity[spelling]] for spelling in patterns}


def _pattern(label: str) -> str:
    """Lower case with no spaces. "I" stays, as it is ı on a Turkish keyboard and i on any other."""
    visible = "".join(char for char in compose(label) if not char.isspace() and unicodedata.category(char) != "Cf")
    return "I".join(lower(part) for part in visible.split("I"))


def _outline(pattern: str) -> str:
    return pattern.replace("I", "i").replace("ı", "i")


def _fits(pattern: str, other: str) -> bool:
    """Whether two patterns with one outline can spell the same label."""
    return all(a == b or "I" in (a, b) for a, b in zip(pattern, other, strict=True))


def _settle(pattern: str, known: list[str]) -> str:
    """The known pattern that this one spells, by Turkish casing first. A new pattern is added to `known`."""
    fitting = [other for other in known if _fits(pattern, other)]
    if not fitting:
        known.append(pattern)
        return pattern
    return next((other for other in fitting if lower(other) == lower(pattern)), fitting[0])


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
