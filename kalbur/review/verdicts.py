"""Which corrections can be applied, and why the others cannot."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from kalbur.data.labels import LabelSet
from kalbur.errors import suggest
from kalbur.text import BUILT_IN, Masking, mask

APPLIED, REFUSED, REPLACED = "applied", "refused", "replaced"
LABELS_LISTED = 20
TEXT_CHANGED = "The row's text has changed since this was written. Review it again."


class Correction(NamedTuple):
    id: str | None
    label: str | None  # as it was written
    text_hash: str | None = None  # of the text that it was made for; None means the row's present text
    written: float = 0  # a later correction has a higher number


@dataclass(frozen=True)
class Verdict:
    correction: Correction
    status: str
    label: str | None  # as the model spells it, or else masked
    reason: str | None = None

    def refused(self, reason: str) -> "Verdict":
        return replace(self, status=REFUSED, reason=reason)


def judge(
    corrections: Iterable[Correction], hashes: Mapping[str, str], labels: Iterable[str], masking: Masking = BUILT_IN
) -> list[Verdict]:
    """A verdict for each correction, in their order. `hashes` has the `text_hash` of each id that is classified."""
    known = LabelSet(labels)
    verdicts = [_alone(correction, hashes, known, masking) for correction in corrections]
    rivals: dict[str | None, dict[float, set[str | None]]] = defaultdict(lambda: defaultdict(set))
    for verdict in verdicts:
        if verdict.status == APPLIED:
            rivals[verdict.correction.id][verdict.correction.written].add(verdict.label)
    return [_among(v, rivals[v.correction.id]) if v.status == APPLIED else v for v in verdicts]


def _alone(correction: Correction, hashes: Mapping[str, str], known: LabelSet, masking: Masking) -> Verdict:
    """A label of the model is kept as the model spells it. Anything else is free text, and is masked."""
    meant = known.meant_by(correction.label) if correction.label and correction.label.strip() else []
    shown = meant[0] if len(meant) == 1 else correction.label and mask(correction.label, masking)
    verdict = Verdict(correction, APPLIED, shown)
    if correction.id is None:
        return verdict.refused("It has no id.")
    if correction.id not in hashes:
        return verdict.refused("No classified row has this id.")
    if correction.text_hash not in (None, hashes[correction.id]):
        return verdict.refused(TEXT_CHANGED)
    if not verdict.label or not verdict.label.strip():
        return verdict.refused("It has no label.")
    match meant:
        case [_]:
            return verdict
        case []:
            return verdict.refused(f"There is no label {verdict.label[:80]!r}. {_choices(verdict.label, known.labels)}")
        case several:
            return verdict.refused(f"{verdict.label!r} could be {' or '.join(several)}. Spell it exactly.")


def _among(verdict: Verdict, labels_by_time: Mapping[float, set[str | None]]) -> Verdict:
    """The newest correction of a row wins. Those that were written together must agree."""
    written = verdict.correction.written
    if len(labels_by_time[written]) > 1:
        return verdict.refused("This id was given different labels at once. Give it one.")
    newer = any(time > written and len(labels) == 1 for time, labels in labels_by_time.items())
    return replace(verdict, status=REPLACED) if newer else verdict


def _choices(wrong: str, labels: list[str]) -> str:
    offer = suggest(wrong, labels)
    return offer if offer.endswith("?") or len(labels) <= LABELS_LISTED else "`kalbur models show` lists the labels."
