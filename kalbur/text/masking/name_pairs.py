"""Pick the few pairs of words in a batch that are worth scoring as a name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kalbur.text.masking.name_sieve import FOREIGN_ENDING, LINK, NAME, NAME_AND_WORD, ORDINARY, UNLISTED, Sifted

if TYPE_CHECKING:
    import numpy as np

# In the unit of the letters' weights.
_MOST = 35  # what a listed name weighs
_LEAST_WORD = -20
_LEAST_PAIR = 35
_CAPITALS = 30

_STEM_SIZES = (4, 5, 6)
_THREE_LETTERS = 2**16  # the least key of a word whose ending is all its own


def likely_pairs(words: Sifted) -> np.ndarray:
    """The first word of each pair that has a listed name or a foreign ending, and no word that is plainly Turkish."""
    import numpy as np

    pairs = _pairs_around(_anchors(words), words.kinds)
    if pairs.size:
        pairs = pairs[:, _weighs_enough(words, pairs) & (words.scan.keys[pairs] >= _THREE_LETTERS).all(axis=0)]
        pairs = pairs[:, ~_is_turkish(words, pairs).any(axis=0) & words.scan.follows_closely(pairs[0] + 1)]
    return np.unique(pairs[0])


def _anchors(words: Sifted) -> np.ndarray:
    """The listed names, and the unlisted words with a foreign ending."""
    import numpy as np

    names = words.in_some_list[words.kinds[words.in_some_list] == NAME]
    foreign = words.with_a_foreign_ending
    return np.concatenate([names, foreign[words.kinds[foreign] == UNLISTED]])


def _pairs_around(anchors: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Each word with each of its neighbours that is no ordinary word: a row of first words, and one of last words."""
    import numpy as np

    firsts = np.concatenate([anchors, _neighbours(anchors, kinds, -1)])
    lasts = np.concatenate([_neighbours(anchors, kinds, 1), anchors])
    pairs = np.stack([firsts, lasts])
    is_open = (kinds.take(pairs, mode="clip") <= NAME_AND_WORD).all(axis=0)
    return pairs.compress(is_open & (firsts >= 0) & (lasts < len(kinds)), axis=1)


def _neighbours(anchors: np.ndarray, kinds: np.ndarray, step: int) -> np.ndarray:
    """The word a step from each, or the one beyond if that is an initial or a particle."""
    return anchors + step + step * (kinds.take(anchors + step, mode="clip") == LINK)


def _weighs_enough(words: Sifted, pairs: np.ndarray) -> np.ndarray:
    kinds = words.kinds[pairs]
    weights = words.sieve.letters.key_weights(words.scan.keys[pairs], words.endings[pairs]).clip(max=_MOST)
    weights[kinds == NAME] = _MOST
    weights[kinds == NAME_AND_WORD] = 0
    total = weights.sum(axis=0) + _CAPITALS * words.scan.is_capitalised(pairs).all(axis=0)
    return (total >= _LEAST_PAIR) & (weights.min(axis=0) >= _LEAST_WORD)


def _is_turkish(words: Sifted, pairs: np.ndarray) -> np.ndarray:
    """Whether each word is unlisted, opens with an ordinary stem, and has no foreign ending."""
    import numpy as np

    keys = words.scan.keys[pairs]
    stems = np.stack([keys & 2 ** (8 * size) - 1 for size in _STEM_SIZES])
    has_a_stem = (words.sieve.kinds_of(stems) == ORDINARY).any(axis=0)
    return has_a_stem & (words.kinds[pairs] == UNLISTED) & (words.endings[pairs] < FOREIGN_ENDING)
