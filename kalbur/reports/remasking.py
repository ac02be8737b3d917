"""Masks a stored training report again. It cannot be built anew, since its rows are not stored."""

import re
from functools import partial

from markupsafe import Markup, escape

from kalbur.data.hidden_terms import HiddenWords
from kalbur.text import clean

# Users' words stand only in cells that are marked as Turkish, and are escaped there.
_CELL = re.compile(r'(<td lang="tr"[^>]*>)(.*?)(?=</td>)', re.DOTALL)
_TERM = re.compile(r'<span class="term">(.*?)&nbsp;<small>([\d,]+)</small></span>', re.DOTALL)


def remasked_report(html: str, hidden: HiddenWords) -> str:
    """Mask each quoted row, and leave out each term that may be personal."""
    return _CELL.sub(lambda cell: cell[1] + _remasked_cell(cell[2], hidden), html)


def _remasked_cell(content: str, hidden: HiddenWords) -> str:
    if _TERM.search(content):
        return _TERM.sub(partial(_if_harmless, hidden), content)
    text = Markup(content).striptags()
    [masked] = clean([text], hidden.masking)
    return content if masked == text else str(escape(masked))


def _if_harmless(hidden: HiddenWords, term: re.Match[str]) -> str:
    count = int(term[2].replace(",", ""))
    return term[0] if count >= hidden.fewest_rows(Markup(term[1]).unescape()) else ""
