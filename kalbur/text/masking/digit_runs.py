"""Runs of digits with only separators between them, and the stretches of a run that may be one number."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from kalbur.text.masking.cues import ORDER, mentions_phone, named_after, named_before
from kalbur.text.masking.spans import Span

_GROUP = re.compile(r"\d+")
_CURRENCY = re.compile(r"(?:,\d\d?)? ?(?:[₺$€]|(?:tl|try|lira|usd|dolar|euro?)\b)", re.IGNORECASE)
PHONE_LEAD, IBAN_LEAD = re.compile(r"(?:\(?\+\s{0,2}\(?|\()$"), re.compile(r"(?i)tr[\s:.-]{0,2}$")


@dataclass(slots=True)
class Candidate:
    """Some neighbouring groups of digits in a run."""

    text: str
    start: int
    end: int
    digits: str
    shape: tuple[int, ...]  # how many digits each group has
    is_whole_run: bool

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @property
    def is_thousands(self) -> bool:
        return self.shape[0] <= 3 and set(self.shape[1:]) == {3} and not self.written.replace(" ", "").isdigit()

    @property
    def is_evenly_parted(self) -> bool:
        """Whether one separator parts all groups, which a list of times or prices does not do."""
        return len({gap.strip() for gap in _GROUP.split(self.written)[1:-1]}) <= 1

    @property
    def is_price(self) -> bool:
        return len(self.shape) > 1 and self.shape[-1] > 2 and _CURRENCY.match(self.text, self.end) is not None

    @property
    def cue(self) -> str | None:
        """What the writer calls it. If the two sides differ, the personal one wins."""
        before, after = named_before(self.text, self.start), named_after(self.text, self.end)
        return (after or before) if before == ORDER else (before or after)

    @property
    def is_near_phone_word(self) -> bool:
        return mentions_phone(self.text, self.start, self.end)

    def lead(self, pattern: re.Pattern[str]) -> str:
        """What stands right in front of the digits, if it fits the pattern."""
        found = pattern.search(self.text, max(0, self.start - 5), self.start)
        return found[0] if found else ""

    def span(self, kind: str) -> Span:
        """The digits, with the country code, plus or open bracket that belongs to them."""
        lead = self.lead(IBAN_LEAD if kind == "IBAN" else PHONE_LEAD)
        is_bracketed_whole = lead.startswith("(") and ")" not in self.written
        return Span(self.start - len(lead) + is_bracketed_whole, self.end, kind)


class Run:
    """The groups of digits in one run."""

    def __init__(self, run: re.Match[str]) -> None:
        self._text = run.string
        self.groups = [group.span() for group in _GROUP.finditer(run.string, *run.span())]
        digits = "".join(self._text[start:end] for start, end in self.groups)
        self.digits = digits if digits.isascii() else "".join(str(int(digit)) for digit in digits)
        self.offsets = [0, *accumulate(end - start for start, end in self.groups)]
        self.group_at = {offset: group for group, offset in enumerate(self.offsets)}

    def sizes(self, first: int, most: int) -> list[int]:
        """How many digits each stretch of whole groups from this one has, up to a limit."""
        offset = self.offsets[first]
        return [end - offset for end in self.offsets[first + 1 : bisect_right(self.offsets, offset + most)]]

    def candidate(self, first: int, size: int) -> Candidate:
        """The stretch of one of those sizes."""
        offset = self.offsets[first]
        groups = self.groups[first : self.group_at[offset + size]]
        shape = tuple(end - start for start, end in groups)
        digits = self.digits[offset : offset + size]
        return Candidate(self._text, groups[0][0], groups[-1][1], digits, shape, size == len(self.digits))

    def may_be_announced(self, first: int) -> bool:
        """Whether words or a plus can stand in front of this group."""
        return first == 0 or "+" in self._text[self.groups[first - 1][1] : self.groups[first][0]]
