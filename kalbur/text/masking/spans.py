"""Where personal data lies in a text, and how it is covered."""

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    """Where personal data lies in a text, and the name of its mask."""

    start: int
    end: int
    kind: str


def cover(text: str, spans: Iterable[Span]) -> str:
    """Hide every span. Where two overlap, both are hidden, so that no part of either shows; of equals, the first."""
    pieces: list[str] = []
    hidden_to = named_to = 0
    for start, end, kind in sorted(spans, key=lambda span: (span.start, -span.end)):
        if start >= named_to:
            pieces += [text[hidden_to:start] if start >= hidden_to else " ", f"[{kind}]"]
            named_to = end
        hidden_to = max(hidden_to, end)
    return "".join(pieces) + text[hidden_to:]
