"""Reads a user's lexicon: on each line a word, then its label or a signed score."""

import math
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from kalbur.errors import InputError, suggest
from kalbur.models.counts.polarity import terms
from kalbur.user_files import read_text

_LINE = re.compile(r'"?(?P<word>[^\t;,]+?)"?\s*[\t;,]\s*"?(?P<value>.+?)"?')


def read_lexicon(file: Path, labels: list[str], positive: str | None, negative: str | None) -> pd.DataFrame:
    """Terms x labels: what each term adds to each label. Words that share a term are averaged."""
    for label in filter(None, (positive, negative)):
        if label not in labels:
            raise InputError(f"The lexicon names the label '{label}', which no row has. {suggest(label, labels)}")
    meanings = dict(zip(labels, np.eye(len(labels)), strict=True))
    axis = meanings[positive] - meanings[negative] if positive and negative else None
    if axis is not None:
        meanings |= {str(positive): axis, str(negative): -axis}
    words, vectors = [], []
    for number, word, value in _lines(file):
        words.append(word)
        vectors.append(meanings[value] if value in meanings else _scored(value, axis, f"{file}, line {number}", labels))
    return _by_term(file, words, pd.DataFrame(vectors, columns=labels))


def _lines(file: Path) -> list[tuple[int, str, str]]:
    lines = read_text(file, "lexicon", "Check `file`.").splitlines()
    entries = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
            continue
        if not (found := _LINE.fullmatch(line)):
            raise InputError(f"{file}, line {number}: write a word, a tab, comma or semicolon, then a label or score.")
        entries.append((number, found["word"], found["value"]))
    return entries


def _scored(value: str, axis: np.ndarray | None, where: str, labels: list[str]) -> np.ndarray:
    try:
        score = float(value.replace(",", "."))
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        fix = f"{suggest(value, labels)} Start a header line with #."
        raise InputError(f"{where}: '{value[:40]}' is neither a label nor a score. {fix}")
    if axis is None:
        raise InputError(f"{where}: '{value}' is a score. Set `positive` and `negative` to the labels it stands for.")
    return score * axis


def _by_term(file: Path, words: list[str], vectors: pd.DataFrame) -> pd.DataFrame:
    found = terms(words).lists()
    single = [number for number, parts in enumerate(found) if len(parts) == 1]
    if not single:
        raise InputError(f"The lexicon {file} has no single word. Add some, or remove `file` to have them induced.")
    if skipped := len(words) - len(single):
        warnings.warn(f"The lexicon {file} has {skipped} phrases or particles, which are left out.", stacklevel=2)
    return vectors.iloc[single].groupby(np.array([found[number][0] for number in single], object)).mean()
