"""Find what a task's own patterns match. However a pattern is written, the search ends."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from functools import lru_cache

import regex

from kalbur.text.masking.spans import Span
from kalbur.text.masking_rules import MASK

log = logging.getLogger(__name__)

_SECONDS = 2.0  # for any text, and as much again for every 100,000 characters
_compiled = lru_cache(maxsize=256)(regex.compile)


def find_patterns(text: str, patterns: Mapping[str, str]) -> list[Span]:
    """The spans that the patterns match. Each holds a character that is not yet masked, and cuts no mask in two."""
    spans = [span for name in sorted(patterns) for span in _matches(text, name, patterns[name])]
    if not spans:
        return spans
    masks = [mask.span() for mask in MASK.finditer(text)]
    starts = [start for start, _ in masks]
    ends = [end for _, end in masks]
    new = []
    for start, end, name in spans:
        touched = masks[bisect_right(ends, start) : bisect_left(starts, end)]
        if touched:
            start = min(start, touched[0][0])
            end = max(end, touched[-1][1])
        if end - start > sum(last - first for first, last in touched):
            new.append(Span(start, end, name))
    return new


def _matches(text: str, name: str, pattern: str) -> list[Span]:
    timeout = _SECONDS * (1 + len(text) / 100_000)
    try:
        matches = _compiled(pattern).finditer(text, timeout=timeout)
        return [Span(found.start(), found.end(), name) for found in matches if found[0]]
    except TimeoutError:
        log.warning("The pattern %s is too slow on a text, which is masked whole. Remove its nested repeats.", name)
        return [Span(0, len(text), name)]
