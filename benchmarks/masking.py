"""Measure masking: python -m benchmarks.masking DATA_FOLDER [SECTION ...]

Each figure stands beside that of format 1's cleaning. Times are process CPU time on one core.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import SETS, pool
from benchmarks.measure import cpu_timed
from benchmarks.sections import Sections
from kalbur import format_1
from kalbur.models.candidate import Candidate
from kalbur.models.training import fitted
from kalbur.text import clean, lower
from kalbur.text.masking.lexicon import lexicon
from kalbur.text.masking.plain import plain
from kalbur.text.masking_rules import MASK

MEGABYTE = 1_000_000
FEW_TEST_ROWS = 1_000
FOLDS = 5
ROUNDS = 2  # in which the checkouts take turns
CASINGS: dict[str, Callable[[str], str]] = {
    "as written": str,
    "lower case": lower,
    "capitals": lambda text: text.replace("i", "İ").upper(),
}
# Each is repeated to fill one row.
HARD_PATTERNS = (
    "a", "1", "1 ", "*", "1*", "1** ", "x", "a*", "a@", "a.b @", "ahmet ", "Ahmet Yılmaz ", "Deniz ", "ahmet-", "a. ",
    "adım ", "bey ", "oğlu", "şifre ", "şifre 1234 ", "şifre:", "kod 1", "hesap no ", "hesap no 1", "12345 nolu hesap ",
    "sokak ", "1 sokak ", "sokak no 1 ", "adresim mah ", "daire 1 ", "34 ABC 123 ", "plaka 1", "doğum 1",
    "[KART] 1/29 ",
)  # fmt: skip


def product_reviews(data: Path) -> list[str]:
    """The unlabelled rows that name no operator and hold no handle. The others are tweets."""
    texts = pd.read_parquet(data / "unlabelled.parquet").text
    return texts[~texts.str.contains("t[uü]rkcell|telekom|vodafone|@kullanici", case=False)].tolist()


def words_of(text: str) -> list[str]:
    return re.findall("[a-z]+", plain(text))


def shares_hidden(table: pd.DataFrame, casing: Callable[[str], str]) -> Iterator[tuple[str, float]]:
    """Each name of two words or more, and the share of its words that cleaning took from its text."""
    texts = [casing(text) for text in table.text]
    for before, after, people in zip(texts, clean(texts), table.names, strict=True):
        gone = Counter(words_of(before)) - Counter(words_of(MASK.sub(" ", after)))
        for name in people:
            words = words_of(re.sub(r"['’]\w+$", "", name))
            if " " in name and words:
                yield words[0], sum(word in gone for word in words) / len(words)


def names(options: argparse.Namespace) -> None:
    """Full names hidden whole, and in brackets at least in part. The rules were tuned on the even rows."""
    table = pd.read_parquet(options.data / "names.parquet")
    for half, rows in {"even rows": table[::2], "odd rows": table[1::2]}.items():
        for name, casing in CASINGS.items():
            found = pd.DataFrame(shares_hidden(rows, casing), columns=["first_name", "hidden"])
            turkish = found.hidden[found.first_name.isin(lexicon().turkish_first_names)]
            print(
                f"{half}, {name}: {np.mean(found.hidden == 1):.1%} ({np.mean(found.hidden > 0):.1%}) of {len(found)}; "
                f"{np.mean(turkish == 1):.1%} of the {len(turkish)} that open with a listed Turkish first name"
            )


def changes(options: argparse.Namespace) -> None:
    """The share of rows that differ from format 1's cleaning, and the masks that are new in them."""
    corpora = {"product reviews": product_reviews(options.data)}
    for file in sorted({labelled.file for labelled in SETS.values()}):
        corpora[file] = pd.read_parquet(options.data / f"{file}.parquet").text.tolist()
    for name, texts in corpora.items():
        old = format_1.clean(texts)
        new = clean(texts)
        changed = sum(before != after for before, after in zip(old, new, strict=True))
        added = Counter(MASK.findall(" ".join(new))) - Counter(MASK.findall(" ".join(old)))
        remasked = sum(again != once for again, once in zip(clean(old), new, strict=True))
        print(f"{name}: {changed / len(texts):.2%} of {len(texts):,}; {dict(added.most_common())}")
        print(f"  {remasked} rows come out otherwise when format 1 has masked them first")


def accuracy(options: argparse.Namespace) -> None:
    """Test accuracy of `linear`, with the same rows in each split."""
    for name, labelled in SETS.items():
        rows = labelled.rows(options.data)
        source = pd.read_parquet(options.data / f"{labelled.file}.parquet").set_index("id").text
        old = rows.assign(text=format_1.clean(source[rows.id].tolist()))
        before, now = map(accuracy_on_test, (old, rows))
        print(f"{name}: {before:.2%} before, {now:.2%} now, on {sum(rows.split == 'test'):,} rows", flush=True)
        if sum(rows.split == "test") < FEW_TEST_ROWS:
            before, now = map(cross_validated, (old, rows))
            print(f"  in {FOLDS} folds: {before:.2%} before, {now:.2%} now, on {len(rows):,} rows", flush=True)


def cross_validated(rows: pd.DataFrame) -> float:
    """Mean accuracy over folds that keep near-duplicates together."""
    folds = pd.factorize(rows.group)[0] % FOLDS
    splits = (np.select([folds == k, folds == (k + 1) % FOLDS], ["test", "validation"], "train") for k in range(FOLDS))
    return float(np.mean([accuracy_on_test(rows.assign(split=split)) for split in splits]))


def accuracy_on_test(rows: pd.DataFrame) -> float:
    test = rows[rows.split == "test"]
    labels = fitted(Candidate.of("linear", "folded"), rows).classifier.predict(test.text.tolist()).label
    return float(np.mean(labels.to_numpy() == test.label.to_numpy()))


def seconds_in(checkout: Path, texts: Sequence[str], batch: int) -> tuple[float, float]:
    """The one-off cost of cleaning in a new process, and the best of five passes after it."""
    program = f"""
import json, sys, time, numpy, pyarrow.compute, pandas
texts = json.load(sys.stdin)
started = time.process_time()
from kalbur.text import clean
times = []
for _ in range(6):
    for first in range(0, len(texts), {batch}):
        clean(texts[first : first + {batch}])
    times.append(time.process_time() - started)
    started = time.process_time()
print(times[0] - min(times), min(times))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], input=json.dumps(texts), cwd=checkout, text=True)
    start_up, best = map(float, printed.split())
    return start_up, best


def speed(options: argparse.Namespace) -> None:
    """Seconds to clean the pool in batches of 10,000 texts, as it is and joined into longer rows."""
    texts = pd.Series(pool(options.data)).sample(frac=1, random_state=0).tolist()
    checkouts = {"now": Path(__file__).parents[1]} | ({"baseline": options.baseline} if options.baseline else {})
    for count in (1, 20, 4_000):
        rows = [" ".join(texts[start : start + count]) for start in range(0, len(texts), count)]
        rounds = [[seconds_in(path, rows, 10_000 // count) for path in checkouts.values()] for _ in range(ROUNDS)]
        for name, (start_up, best) in zip(checkouts, np.min(rounds, axis=0), strict=True):
            print(f"{count:,} in a row, {name}: {best:.3f}, after {start_up:.2f} of start-up", flush=True)


def long_rows(_: argparse.Namespace) -> None:
    """Rows of a million characters. Linear growth is 10x."""
    clean(HARD_PATTERNS)
    for pattern in HARD_PATTERNS:
        whole, tenth = (cpu_timed(clean, [pattern * (size // len(pattern))])[1] for size in (MEGABYTE, MEGABYTE // 10))
        print(f"{pattern!r}: {whole:.2f} s, {whole / tenth:.1f}x the time of a tenth of the row", flush=True)


if __name__ == "__main__":
    sections = Sections(__doc__, names, changes, accuracy, speed, long_rows)
    sections.add_argument("--baseline", type=Path, help="a checkout of other code, to time beside this one")
    sections.run()
