"""The kinds that words give away. Python reads a text only at the words that a scan of the batch picks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from kalbur.text.masking import accounts, addresses, births, card_details, plates, secrets
from kalbur.text.masking.allowed import Allowed
from kalbur.text.masking.names import name_starts
from kalbur.text.masking.plain import Row, plain
from kalbur.text.masking.scan import STEM_LETTERS, Finder, Scan, WordLists, scans_of
from kalbur.text.masking.spans import Span

if TYPE_CHECKING:
    import numpy as np

# Where two rules find the same span, the first names it.
_RULES = (*card_details.RULES, *secrets.RULES, *births.RULES, *plates.RULES, *accounts.RULES, *addresses.RULES)
_DIGIT_REACH = max(max(rule.before, rule.after) for rule in _RULES)


def find_by_word(texts: Sequence[str], allow: tuple[str, ...]) -> dict[int, list[Span]]:
    """The spans in each text that has any. The allowed phrases are not read."""
    spans: dict[int, list[Span]] = {}
    for first, scan in scans_of(texts):
        read = -1
        for place, find, start in _tries(scan):
            if place != read:
                row = _without(allow, texts[first + place]) if allow else scan.row(place)
                read = place
            if found := find(row, start):
                spans.setdefault(first + place, []).extend(found)
    return spans


def _tries(scan: Scan) -> Iterator[tuple[int, Finder, int]]:
    """A text's place, a finder, and where in the text to try it. They come text by text, in the finders' order."""
    import numpy as np

    finders, words = zip(*_rule_starts(scan), *name_starts(scan), strict=True)
    places, starts = scan.places(np.concatenate(words))
    finder_of = np.array(finders, object).repeat(list(map(len, words)))
    order = places.argsort(kind="stable")
    return zip(places[order].tolist(), finder_of[order].tolist(), starts[order].tolist(), strict=True)


def _rule_starts(scan: Scan) -> Iterator[tuple[Finder, np.ndarray]]:
    listed = _stems().look_up(scan.keys)
    if not len(listed.words):
        return
    by_a_digit = listed.among(scan.near_digits(listed.words, 1, _DIGIT_REACH, _DIGIT_REACH))
    for rule in _RULES:
        words = (by_a_digit if rule.digits else listed)[rule.stems]
        if rule.digits and len(words):
            words = scan.near_digits(words, rule.digits, rule.before, rule.after)
        yield rule.find, words


@cache
def _stems() -> WordLists:
    return WordLists({rule.stems: rule.stems.split() for rule in _RULES}, STEM_LETTERS)


def _without(allow: tuple[str, ...], text: str) -> Row:
    blanked = Allowed(text, allow).blanked()
    return Row(blanked, plain(blanked))
