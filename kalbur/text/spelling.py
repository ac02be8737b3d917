"""Restore the Turkish letters of a word and mend its spelling, from a corpus's word counts and the dictionary."""

from collections import defaultdict
from collections.abc import Mapping

from kalbur.text.casing import fold_composed
from kalbur.text.dictionary import is_word, spellings
from kalbur.text.typos import CHAT_SPELLINGS, skeleton, slips, written_forms
from kalbur.text.word_lists import read_list

_MAX_WORD = 40
_MIN_STEM = 4
_DICTIONARY_WEIGHT = 5  # one use of a dictionary word counts as this many uses of any other
_TRUST = 20  # someone who types Turkish letters meant a plain word, unless its twin is this many times as common
_TIE_BREAK = 1.01  # between equals, the word as typed wins
_COMMON = 5  # a word that is used this often is no typo, and a typo may be mended to it
_MIN_TYPO = 5
_HARMONY = {"i": dict.fromkeys("aı", "ı"), "u": dict.fromkeys("öü", "ü")}
_VOWELS = frozenset("aeıioöuüâîû")
# The likeliest spelling of a few very common words, for corpora too small to tell.
_USUAL = frozenset(read_list("usual_spellings.txt").split())


class Speller:
    """Chooses the spelling of lower-case words. Letters that were typed with their marks are never changed."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self._counts = counts
        self._seen: defaultdict[str, list[str]] = defaultdict(list)
        for word in sorted(counts):
            self._seen[fold_composed(word)].append(word)
        self._common = {key: uses for key, words in self._seen.items() if (uses := self._uses(words)) >= _COMMON}
        self._skeletons = set(map(skeleton, self._common))

    def restore(self, word: str, *, trusted: bool = False) -> str:
        """Put back Turkish letters. `trusted` says that the writer's keyboard has them."""
        return self._known(word, trusted) or (word if trusted else self._guess(word))

    def mend(self, word: str, *, trusted: bool = False, is_name: bool = False) -> str:
        """Restore letters, and mend chat spellings and, unless the word may be a name, typos. May give two words."""
        key = fold_composed(word)
        if key in CHAT_SPELLINGS:
            return CHAT_SPELLINGS[key]
        known, is_listed = self._look_up(word, key, trusted)
        if is_listed or len(word) > _MAX_WORD:
            return known or word
        mended = self._written(key) or (None if is_name else self._unslipped(key))
        return mended or known or (word if trusted else self._guess(word))

    def _uses(self, words: list[str]) -> int:
        return sum(self._counts[word] for word in words)

    def _known(self, word: str, trusted: bool) -> str | None:
        return self._look_up(word, fold_composed(word), trusted)[0]

    def _look_up(self, word: str, key: str, trusted: bool) -> tuple[str | None, bool]:
        """The likeliest spelling that the corpus or the dictionary has, and whether the dictionary has it."""
        if trusted and word != key and is_word(word):
            return word, True
        listed = spellings(key)
        options = {*listed, *self._seen.get(key, ())}
        if word != key:
            options = {option for option in options if option == word or _only_adds_marks(word, option)}
        best = self._likeliest(word, options, listed, trusted) if len(options) > 1 else next(iter(options), None)
        return best, best in listed

    def _likeliest(self, word: str, options: set[str], listed: list[str], trusted: bool) -> str:
        scores = {option: self._score(option, option in listed) for option in sorted(options)}
        if word in scores:
            scores[word] *= _TRUST if trusted and word in listed else _TIE_BREAK
        return max(scores, key=scores.__getitem__)

    def _score(self, word: str, is_listed: bool) -> float:
        uses = self._counts.get(word, 0) + (_COMMON if word in _USUAL else 0.5)
        return uses * _DICTIONARY_WEIGHT if is_listed else uses

    def _guess(self, word: str) -> str:
        """Spell the longest known beginning, and let vowel harmony spell the rest."""
        for end in range(min(len(word) - 1, _MAX_WORD), _MIN_STEM - 1, -1):
            if stem := self._known(word[:end], trusted=False):
                return stem + harmonize(stem, word[end:])
        return word

    def _written(self, key: str) -> str | None:
        found = (self._known(form, trusted=False) for form in written_forms(key) if len(form) > 2 and spellings(form))
        return next(found, None)

    def _unslipped(self, key: str) -> str | None:
        if len(key) < _MIN_TYPO or key in self._common or skeleton(key) not in self._skeletons:
            return None
        options = sorted(self._common.keys() & slips(key), key=lambda option: (-self._common[option], option))
        return self._known(options[0], trusted=False) if options else None


def harmonize(stem: str, ending: str) -> str:
    """Spell the vowels of an ending so that they follow those of its stem."""
    last = next((letter for letter in reversed(stem) if letter in _VOWELS), "")
    letters = []
    for typed in ending:
        letter = _HARMONY.get(typed, {}).get(last, typed)
        last = letter if letter in _VOWELS else last
        letters.append(letter)
    return "".join(letters)


def _only_adds_marks(typed: str, option: str) -> bool:
    return all(a == b or a.isascii() for a, b in zip(typed, option, strict=False))
