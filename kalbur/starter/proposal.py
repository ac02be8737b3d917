"""Choosing a column for each setting. Values decide; a name breaks ties, and stands in when there are few rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB

from kalbur.data.split import SPELLINGS, TRAIN
from kalbur.data.words import text_key
from kalbur.errors import InputError
from kalbur.starter.profile import Profile, profile

MAX_LABELS, MAX_CANDIDATES, MAX_KEPT = 2_000, 20, 5
FEWEST_ROWS, TRIED_ROWS = 30, 2_000
CLEAR_KAPPA, NAME_BONUS = 0.2, 0.25


@dataclass(frozen=True)
class Choice:
    """A column and the reason for it, which quotes none of its values."""

    column: str
    why: str


@dataclass(frozen=True)
class Proposal:
    rows: int
    text: list[Choice]
    id: Choice | None
    labels: list[Choice]  # the likeliest first
    updated_at: Choice | None
    split: Choice | None
    keep: list[Choice]


def propose(rows: pd.DataFrame, dates: Collection[str] = ()) -> Proposal:
    """`rows` holds text or nulls. `dates` are the columns that can be read as dates."""
    if rows.empty:
        raise InputError("The source has no rows to judge its columns by. Run this again when it has some.")
    free = [found for name in rows if (found := profile(name, rows[name], name in dates))]

    def take(choices: list[Choice]) -> list[Choice]:
        free[:] = [column for column in free if column.name not in {choice.column for choice in choices}]
        return choices

    text = take(_text(free))
    identity, split, updated = take(_id(free)), take(_split(free)), _updated_at(free)
    labels = _labels(free, rows[[choice.column for choice in text]].fillna("").astype(str).agg(" ".join, axis=1))
    take(labels[:1])
    return Proposal(len(rows), text, _first(identity), labels, _first(updated), _first(split), _keep(free))


def _first(choices: Sequence[Choice]) -> Choice | None:
    return choices[0] if choices else None


def _text(columns: Sequence[Profile]) -> list[Choice]:
    def weight(column: Profile) -> float:
        named = 3 if "text" in column.hints else 0.2 if "person" in column.hints else 1
        return column.words * column.filled * column.unique**0.5 * named

    prose = [c for c in columns if not c.is_date and c.words >= (0.5 if "text" in c.hints else 1.5)]
    if not prose:
        raise InputError("No column holds sentences. Kalbur classifies text: give it a table with a column of text.")
    body = max(prose, key=weight)
    titles = [c for c in prose if c is not body and "title" in c.hints and c.unique > 0.5]
    return [
        *(Choice(title.name, "a free-text title, read before the text") for title in titles[:1]),
        Choice(body.name, f"free text, {body.words:.0f} words a row"),
    ]


def _id(columns: Sequence[Profile]) -> list[Choice]:
    """Never personal data, since ids are copied unmasked, nor a row's position, which the next export changes."""
    versioned = any(column.is_date and "updated" in column.hints for column in columns)

    def fits(column: Profile) -> bool:
        values = column.values
        if column.is_personal or column.is_date or column.hints & {"position", "thing"}:
            return False
        if values.str.contains(r"\s|^-?\d+[.,]\d*[1-9]$").mean() > 0.05 or column.filled < 0.9:
            return False
        if "id" in column.hints:
            return column.unique >= (0.3 if versioned else 0.95)
        is_code = values.str.contains(r"\d").mean() > 0.9 and (not column.is_number or values.str.len().nunique() == 1)
        counts_up = column.is_number and pd.to_numeric(values, errors="coerce").is_monotonic_increasing
        return column.unique == 1 and len(values) >= FEWEST_ROWS and (is_code or counts_up)

    best = max(filter(fits, columns), key=lambda column: ("id" in column.hints, column.unique), default=None)
    return [Choice(best.name, f"{best.distinct:,} different values in {len(best.values):,} rows")] if best else []


def _split(columns: Sequence[Profile]) -> list[Choice]:
    sides = {c.name: {SPELLINGS.get(text_key(v)) for v in c.values.unique()} for c in columns if c.distinct < 20}
    fitting = [name for name, found in sides.items() if TRAIN in found and None not in found]
    return [Choice(name, "holds only names of sides: train, validation or test") for name in fitting[:1]]


def _updated_at(columns: Sequence[Profile]) -> list[Choice]:
    return [Choice(c.name, "dates, named as a time of change") for c in columns if c.is_date and "updated" in c.hints]


def _is_category(column: Profile) -> bool:
    return not column.is_date and column.may_be_label and column.distinct <= MAX_LABELS and column.unique <= 0.5


def _labels(columns: Sequence[Profile], texts: pd.Series) -> list[Choice]:
    """Columns of repeated values that the text predicts, or that are named as labels are."""
    named = [c for c in columns if "label" in c.hints and (_is_category(c) or len(c.values) < FEWEST_ROWS)]
    others = sorted((c for c in columns if "label" not in c.hints and _is_category(c)), key=lambda c: c.distinct)
    ranked = []
    for column in [*named, *others][:MAX_CANDIDATES]:
        kappa, is_named = _kappa(texts, column.values), "label" in column.hints
        why = f"{column.distinct:,} values in {len(column.values):,} rows"
        if kappa >= CLEAR_KAPPA:
            why += f", which the text predicts (kappa {kappa:.2f} in a quick trial)"
        elif is_named:
            why += "; chosen by its name alone, so check it"
        else:
            continue
        ranked.append(((kappa + NAME_BONUS * is_named) * column.filled**0.5, Choice(column.name, why)))
    return [choice for _, choice in sorted(ranked, key=lambda pair: -pair[0])]


def _kappa(texts: pd.Series, labels: pd.Series) -> float:
    """Agreement beyond chance between the labels and naive Bayes on word stems, out of fold."""
    if len(labels) < FEWEST_ROWS:
        return 0
    labels = labels.sample(min(len(labels), TRIED_ROWS), random_state=0)
    stems = [[word[:5] for word in text_key(text).split()] or [""] for text in texts[labels.index]]
    if labels.nunique() < 2:
        return 0
    counts = CountVectorizer(analyzer=list, binary=True).fit_transform(stems)
    guesses = cross_val_predict(MultinomialNB(alpha=0.3), counts, labels.to_numpy(), cv=KFold(3))
    return float(cohen_kappa_score(labels, guesses))


def _keep(columns: Sequence[Profile]) -> list[Choice]:
    """What analysts group by. None that looks personal or is free text."""
    dates = [Choice(c.name, "dates") for c in columns if c.is_date and not c.is_personal]
    groups = [
        c
        for c in columns
        if _is_category(c)
        and not c.is_personal
        and c.distinct > 1
        and c.words < (4 if c.hints & {"thing", "label"} else 1.5)
    ]
    return [*dates, *(Choice(c.name, f"{c.distinct:,} repeated values") for c in groups)][:MAX_KEPT]
