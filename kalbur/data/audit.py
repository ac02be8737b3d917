"""What looks wrong in the training data, as one table of findings."""

import numpy as np
import pandas as pd

from kalbur.data.near_duplicates import NearDuplicates

COLUMNS = ["kind", "row", "text", "label", "split", "suggested_label", "other_text", "score", "detail"]
TINY_CLASS_ROWS = 10
WRONG_LABEL_MARGIN = 0.5


def audit(rows: pd.DataFrame, near_duplicates: NearDuplicates, out_of_fold: pd.DataFrame) -> pd.DataFrame:
    """One row per finding, the gravest first within each kind. Generated rows are not audited.

    `out_of_fold` holds each label's probability for rows that a model scored without being fitted on them.
    """
    twins = near_duplicates.twins
    source = rows.loc[twins.index, ["text", "label", "split"]].assign(row=twins.index, twin=twins)
    findings = {
        "duplicate": _duplicates(source),
        "conflicting_labels": _conflicts(source),
        "tiny_class": _tiny_classes(source),
        "likely_wrong_label": _likely_wrong(source, out_of_fold[out_of_fold.index.isin(source.index)]),
        "near_duplicate_across_split": _across_split(source, near_duplicates),
    }
    tables = [found.assign(kind=kind).astype(object).reindex(columns=COLUMNS) for kind, found in findings.items()]
    table = pd.concat([table.astype(object) for table in tables], ignore_index=True)
    return table.where(table.notna(), None).astype({"score": float})


def _ranked(findings: pd.DataFrame) -> pd.DataFrame:
    return findings.sort_values("score", ascending=False, kind="stable")


def _with_copies(source: pd.DataFrame) -> pd.DataFrame:
    """The first row of each text and label, with the number of such rows."""
    copies = source.groupby(["twin", "label"])["row"].transform("size")
    return source.assign(copies=copies).drop_duplicates(["twin", "label"])


def _duplicates(source: pd.DataFrame) -> pd.DataFrame:
    found = _with_copies(source).query("copies > 1")
    detail = [f"{copies} rows have this text and label" for copies in found["copies"]]
    return _ranked(found.assign(score=found["copies"], detail=detail))


def _conflicts(source: pd.DataFrame) -> pd.DataFrame:
    """One finding for each label of a text that has several. The score is the share of its rows that disagree."""
    firsts = _with_copies(source)
    found = firsts[firsts["twin"].duplicated(keep=False)].sort_values("copies", ascending=False, kind="stable")
    copies = found.groupby("twin")["copies"]
    leaders = found[found["copies"] == copies.transform("max")].drop_duplicates("twin", keep=False)
    majority = found["twin"].map(leaders.set_index("twin")["label"])
    tallies = pd.Series([f"{row.label}: {row.copies}" for row in found.itertuples()], found.index, dtype=object)
    return _ranked(
        found.assign(
            suggested_label=majority.where(majority != found["label"]),
            score=1 - found["copies"] / copies.transform("sum"),
            detail=tallies.groupby(found["twin"]).transform(lambda own: "This text is labelled " + ", ".join(own)),
        ).sort_values("twin", kind="stable")
    )


def _tiny_classes(source: pd.DataFrame) -> pd.DataFrame:
    """The score is the number of train rows that the label is short of."""
    counts = source["split"].eq("train").groupby(source["label"]).sum()
    tiny = counts[counts < TINY_CLASS_ROWS]
    detail = [f"Train rows: {count}. Label at least {TINY_CLASS_ROWS}, or merge this label" for count in tiny]
    return _ranked(pd.DataFrame({"label": tiny.index, "score": TINY_CLASS_ROWS - tiny.to_numpy(), "detail": detail}))


def _likely_wrong(source: pd.DataFrame, out_of_fold: pd.DataFrame) -> pd.DataFrame:
    """The score is how much likelier the model finds another label than the given one."""
    scored = source.loc[out_of_fold.index]
    if scored.empty:
        return scored
    probabilities, column = out_of_fold.to_numpy(), out_of_fold.columns.get_indexer(scored["label"])
    own = np.where(column >= 0, probabilities[np.arange(len(scored)), column], 0)
    best = probabilities.max(axis=1)
    found = scored.assign(suggested_label=out_of_fold.columns[probabilities.argmax(axis=1)], best=best, own=own)
    found = found.assign(score=best - own)[best - own >= WRONG_LABEL_MARGIN]
    detail = [f"Out of fold: {r.suggested_label} {r.best:.0%}, {r.label} {r.own:.0%}" for r in found.itertuples()]
    return _ranked(found.assign(detail=detail))


def _across_split(source: pd.DataFrame, near_duplicates: NearDuplicates) -> pd.DataFrame:
    """Held-out rows that are close to a row which is fitted on before they are scored. The score is the cosine."""
    train, validation, test = (source.index[source["split"] == side] for side in ("train", "validation", "test"))
    links = pd.concat(
        [near_duplicates.closest(test, train.union(validation)), near_duplicates.closest(validation, train)]
    )
    others = source.loc[links["other"]]
    return _ranked(
        source.loc[links.index].assign(
            other_text=others["text"].to_numpy(),
            score=links["cosine"],
            detail=[f"Close to a {row.split} row labelled {row.label}" for row in others.itertuples()],
        )
    )
