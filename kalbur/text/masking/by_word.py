"""The kinds that words give away. Python reads a text only at the words that a scan of the batch picks."""

from __future__ import annotations

from collections import defaultdict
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


def find_by_word(texts: Sequence[str], allow: tuple[str, ...]) -> dict[int, list[Span]]:
    """The spans in each text that has any. The allowed phrases are not read."""
    spans: dict[int, list[Span]] = {}
    for first, scan in scans_of(texts):
        tries = _tries(scan)
        for (place, starts), row in zip(tries.items(), scan.rows(tries), strict=True):
            readable = _without(allow, row) if allow else row
            for find, start in starts:
                if found := find(readable, start):
                    spans.setdefault(first + place, []).extend(found)
    return spans


def _tries(scan: Scan) -> dict[int, list[tuple[Finder, int]]]:
    tries = defaultdict(list)
    for find, words in (*_rule_starts(scan), *name_starts(scan)):
        if len(words):
            for place, start in scan.places(words):
                tries[place].append((find, start))
    return tries


def _rule_starts(scan: Scan) -> Iterator[tuple[Finder, np.ndarray]]:
    listed = _stems().look_up(scan.keys)
    for rule in _RULES if len(listed.words) else ():
        words = listed[rule.stems]
        if rule.digits and len(words):
            words = scan.near_digits(words, rule.digits, rule.before, rule.after)
        yield rule.find, words


@cache
def _stems() -> WordLists:
    return WordLists({rule.stems: rule.stems.split() for rule in _RULES}, STEM_LETTERS)


def _without(allow: tuple[str, ...], row: Row) -> Row:
    text = Allowed(row.text, allow).blanked()
    return Row(text, plain(text))
