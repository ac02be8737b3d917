"""The text that is stored in the warehouse and that every model receives.

Each step runs in Python only on the rows, or pieces of long rows, that its RE2 hint picks, which are few.
"""

from collections.abc import Callable, Sequence
from itertools import chain, islice

from kalbur.text.batches import matches
from kalbur.text.masking import EMAIL_HINT, mask_once, pieces_of
from kalbur.text.masking_rules import BUILT_IN, Masking
from kalbur.text.numbers import NUMBER_HINT
from kalbur.text.repair import REPAIR_HINT, repair

_PERSONAL_HINT = f"{EMAIL_HINT}|{NUMBER_HINT}"

Step = Callable[[list[str]], list[str]]


def clean(texts: Sequence[str], masking: Masking = BUILT_IN) -> list[str]:
    """Repair each text, then mask its personal data. Cleaning twice changes nothing."""
    return _where(f"{REPAIR_HINT}|{_PERSONAL_HINT}", _clean, list(texts))


def _clean(texts: list[str]) -> list[str]:
    return _until_settled(_mask_and_repair, _repair(texts))


def _mask_and_repair(texts: list[str]) -> list[str]:
    """Each can lay bare work for the other."""
    masked = _mask(texts)
    return _at(_changed(texts, masked), lambda rows: _repair(_until_settled(_mask, rows)), masked)


def _repair(texts: list[str]) -> list[str]:
    return _where(REPAIR_HINT, lambda rows: list(map(repair, rows)), texts)


def _mask(texts: list[str]) -> list[str]:
    cut = list(map(pieces_of, texts))
    masked = iter(_where(_PERSONAL_HINT, _mask_once, list(chain.from_iterable(cut))))
    return ["".join(islice(masked, len(pieces))) for pieces in cut]


def _mask_once(texts: list[str]) -> list[str]:
    return list(map(mask_once, texts, matches(texts, EMAIL_HINT)))


def _where(hint: str, step: Step, texts: list[str]) -> list[str]:
    return _at(matches(texts, hint).nonzero()[0].tolist(), step, texts)


def _until_settled(step: Step, texts: list[str]) -> list[str]:
    places = list(range(len(texts)))
    while places:
        before, texts = texts, _at(places, step, texts)
        places = [place for place in places if texts[place] != before[place]]
    return texts


def _changed(before: list[str], after: list[str]) -> list[int]:
    return [place for place, text in enumerate(after) if text != before[place]]


def _at(places: list[int], step: Step, texts: list[str]) -> list[str]:
    texts = texts.copy()
    if places:
        for place, text in zip(places, step([texts[place] for place in places]), strict=True):
            texts[place] = text
    return texts
