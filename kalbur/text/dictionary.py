"""simplemma's Turkish dictionary of word forms, loaded on first use."""

from array import array
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from itertools import islice

from kalbur.text.casing import fold

_BLOCK = 4096


@cache
def lemmas_by_form() -> Mapping[str, str]:
    """The lemma of every known form."""
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("tr")


def is_word(word: str) -> bool:
    """Whether the dictionary has this lower-case form."""
    return lemmas_by_form().get(word) is not None


def spellings(folded: str) -> list[str]:
    """The known forms that fold to this one."""
    return _index().find(folded)


class _FoldedIndex:
    """Forms by the hash of their folded spelling. Flat arrays take a fraction of the memory of a dict."""

    def __init__(self) -> None:
        import numpy as np

        forms, hashes, sizes, blocks = iter(lemmas_by_form()), array("q"), array("q", [0]), []
        while block := list(islice(forms, _BLOCK)):
            hashes.extend(map(hash, fold("\n".join(block)).split("\n")))
            sizes.extend(map(len, block))
            blocks.append("".join(block))
        order = np.argsort(hashes)
        self._text = "".join(blocks)
        self._starts = np.cumsum(sizes).data
        self._hashes = np.asarray(hashes)[order].data
        self._order = order.data

    def find(self, folded: str) -> list[str]:
        key, found = hash(folded), []
        at = bisect_left(self._hashes, key)
        while at < len(self._hashes) and self._hashes[at] == key:
            form = self._order[at]
            found.append(self._text[self._starts[form] : self._starts[form + 1]])
            at += 1
        return sorted(found)


_index = cache(_FoldedIndex)
