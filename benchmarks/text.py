"""Measure text cleaning and preparation: python -m benchmarks.text DATA_FOLDER [SECTION ...]

Times are process CPU time on one core.
"""

import argparse
import multiprocessing
import re
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd

from benchmarks.data import pool
from benchmarks.measure import cpu_timed
from benchmarks.sections import Sections
from kalbur.text import PREPARATIONS, Preparation, clean, fold, lower
from kalbur.text.lemmas import NEGATION, feature, lemma

MEGABYTE = 1_000_000
# Each is repeated to fill one row.
HARD_PATTERNS = (
    "çok kötü ", "a", "ab", "1", "1 ", "12.", "0 5", "0532 123 45 67 ", "4111 ", "1,", "TR33 ", "tel 1234567 x ",
    "a@", "a.", "a-", "a'", "a@b.", "a @ b", "a@b.co ",
    "a@b.co.", "a@b.co-", "+1 ", "@", "%40", "<", "<b ", "<a x=", "<!--", "<style>", "<b>",
    "&", "&amp;", "amp;", "Ã", "Ã§", "ý", "\u0301\u0323",
    "\u200d", "👍\u200d", "\ud800", "http://", "www.", ".", " ", "[",
    "me", "aaab",
)  # fmt: skip


def read(data: Path, name: str, split: str | None = None) -> list[str]:
    table = pd.read_parquet(data / f"{name}.parquet")
    return list(table.text[table.split == split] if split else table.text)


def seconds(work: Callable[[], object]) -> float:
    return cpu_timed(work)[1]


def share_equal(first: Sequence[str], second: Sequence[str]) -> str:
    return f"{sum(a == b for a, b in zip(first, second, strict=True)) / len(first):.2%}"


def timed_passes(data: Path, folder: Path) -> str:
    """Rows a second with empty word caches, with full ones, and with the process's one-off loading counted in."""
    texts = pool(data)
    start_up = seconds(lambda: Preparation.load(folder).apply(clean(["Ã§ok isinma"])))
    preparation = Preparation.load(folder)
    cold, warm = (seconds(lambda: preparation.apply(clean(texts))) for _ in range(2))
    return (
        f"{len(texts) / cold:,.0f} cold, {len(texts) / warm:,.0f} warm, "
        f"{len(texts) / (cold + start_up):,.0f} cold with {start_up:.1f} s of start-up"
    )


def speed(options: argparse.Namespace) -> None:
    """Rows a second on the pool, cleaning included, each preparation in a new process."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts, corpus = pool(options.data), clean(read(options.data, "telecom", "train"))
    vectorizer = TfidfVectorizer().fit(texts)
    print(f"{len(texts):,} rows")
    print(f"TfidfVectorizer.transform: {len(texts) / seconds(lambda: vectorizer.transform(texts)):,.0f}")
    for name in PREPARATIONS:
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as new,
        ):
            Preparation.fit(name, corpus).save(Path(folder))
            print(f"clean + {name}: {new.submit(timed_passes, options.data, Path(folder)).result()}")


def lemmas(options: argparse.Namespace) -> None:
    """Lemmas of the treebank's content words."""
    table = pd.read_parquet(options.data / "lemmas.parquet")
    forms, gold = [lower(form) for form in table.form], [lower(word) for word in table.lemma]
    print(f"{len(forms):,} words; lemma: {share_equal([lemma(form) for form in forms], gold)}")
    features = [feature(form).removesuffix(NEGATION) for form in forms]
    print(f"with -siz words, commands and intensifiers left whole: {share_equal(features, gold)}")
    prepared = Preparation.fit("full", [], stop_words=()).apply(clean(list(table.form)))
    print(f"through `full`, with no corpus: {share_equal([word.removesuffix(NEGATION) for word in prepared], gold)}")


def restoration(options: argparse.Namespace) -> None:
    """Words of the municipal test rows, stripped of Turkish letters, that `restored` gives back as they were typed."""
    words = re.findall(r"[^\W\d_]+", lower(" ".join(clean(read(options.data, "municipal", "test")))))
    stripped, train = [fold(word) for word in words], clean(read(options.data, "municipal", "train"))
    print(f"{len(words):,} words; left stripped: {share_equal(stripped, words)}")
    corpora = {
        "no corpus": [],
        "train rows": train,
        "train and unlabelled": train + clean(read(options.data, "unlabelled")),
    }
    for name, corpus in corpora.items():
        print(f"{name}: {share_equal(Preparation.fit('restored', corpus).apply(stripped), words)}")


def joined_rows(options: argparse.Namespace) -> None:
    """Seconds to clean a million characters of the pool, as it is and joined into longer rows."""
    texts = pd.Series(pool(options.data)).sample(frac=1, random_state=0).tolist()
    clean(["Ã§ok isinma"])
    for count in (1, 20, 4_000):
        rows = [" ".join(texts[start : start + count]) for start in range(0, len(texts), count)]
        print(f"{count:,} in a row: {cpu_timed(clean, rows)[1] * MEGABYTE / sum(map(len, rows)):.3f}")


def long_rows(_: argparse.Namespace) -> None:
    """Rows of a million characters, through cleaning and all preparations. Linear growth is 10x."""
    preparations = [Preparation.fit(name, ["ışık"]) for name in PREPARATIONS]

    def cost(pattern: str, size: int) -> float:
        row = pattern * (size // len(pattern))
        return seconds(lambda: [each.apply(cleaned) for cleaned in [clean([row])] for each in preparations])

    cost("isinma ", 100)  # loads the dictionary
    for pattern in HARD_PATTERNS:
        whole, tenth = cost(pattern, MEGABYTE), cost(pattern, MEGABYTE // 10)
        print(f"{pattern!r}: {whole:.2f} s, {whole / tenth:.1f}x the time of a tenth of the row", flush=True)


if __name__ == "__main__":
    Sections(__doc__, speed, lemmas, restoration, joined_rows, long_rows).run()
