"""Stop words: a standard list, and the greetings, sign-offs and fillers of one corpus."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from kalbur.text.word_lists import read_list

STOP_WORDS = frozenset(read_list("stop_words.txt").split())
KEPT_WORDS = frozenset(read_list("kept_words.txt").split())  # negators, intensifiers and words of contrast

MIN_ROWS, _MIN_SHARE = 10, 0.005
_FILLER_SHARE = 0.5
_EDGE_WORDS, _EDGE_SHARE = 3, 0.75
_SIGNIFICANCE, _MIN_SHIFT = 0.01, 0.1


def find_formulas(rows: Sequence[Sequence[str]]) -> set[str]:
    """Words that are in most rows, or that are common and nearly always open or close a row."""
    anywhere = Counter(word for row in rows for word in set(row))
    long_rows = [row for row in rows if len(row) > 2 * _EDGE_WORDS]
    at_edge = Counter(word for row in long_rows for word in {*row[:_EDGE_WORDS], *row[-_EDGE_WORDS:]})
    inside = Counter(word for row in long_rows for word in set(row[_EDGE_WORDS:-_EDGE_WORDS]))
    fillers = {word for word, count in anywhere.items() if count >= max(MIN_ROWS, _FILLER_SHARE * len(rows))}
    common = (word for word, count in at_edge.items() if count >= max(MIN_ROWS, _MIN_SHARE * len(rows)))
    return fillers | {word for word in common if at_edge[word] >= _EDGE_SHARE * (at_edge[word] + inside[word])}


def find_predictive(words: Collection[str], rows: Sequence[Collection[str]], labels: Sequence[str]) -> set[str]:
    """Those of the words whose presence or absence in a row says something about its label."""
    totals = Counter(labels)
    present: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row, label in zip(rows, labels, strict=True):
        for word in set(row).intersection(words):
            present[word][label] += 1
    return {word for word, counts in present.items() if _differ(counts, totals - counts)}


def _differ(first: Counter[str], second: Counter[str]) -> bool:
    """Whether two counts of labels differ by more than chance (chi-squared), and by enough to matter."""
    from scipy.special import chdtrc

    if not second:
        return False
    both, n, m = first + second, first.total(), second.total()
    gaps = {label: first[label] / n - second[label] / m for label in both}
    chi_squared = n * m * sum(gap**2 / both[label] for label, gap in gaps.items())
    shift = sum(map(abs, gaps.values())) / 2
    return shift >= _MIN_SHIFT and bool(chdtrc(len(both) - 1, chi_squared) < _SIGNIFICANCE)
