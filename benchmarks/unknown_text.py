"""How much foreign text and gibberish `Preparation.understands` marks, how much Turkish, and at what cost."""

import argparse
import random
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pandas as pd

from benchmarks.data import SETS, pool
from benchmarks.measure import cpu_timed
from benchmarks.sections import Sections
from kalbur.models.candidate import Candidate
from kalbur.models.training import fitted
from kalbur.text import Preparation, clean, fold
from kalbur.text.languages import KEYBOARDS, Languages

FILES = ("municipal", "telecom", "movies", "fsmtsa", "bounti", "topics", "aspects")
GENERATED = 100
LOREM = (
    "lorem ipsum dolor sit amet consectetur adipiscing elit sed integer posuere erat a ante venenatis dapibus aliquet "
    "cras mattis purus fermentum nullam quis risus eget urna mollis ornare vel eu leo maecenas faucibus interdum "
    "praesent commodo cursus magna scelerisque nisl aenean lacinia bibendum nulla vivamus sagittis lacus augue"
)


def written(use: str) -> dict[str, list[str]]:
    """Read the model-written messages of one use, by kind."""
    _, *blocks = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").split(f"\n[{use} ")
    lines = (block.split("\n[tuning ")[0].split("\n[held-out ")[0].splitlines() for block in blocks)
    return {heading.rstrip("]"): clean(messages) for heading, *messages in lines}


def generated(use: str) -> dict[str, list[str]]:
    """Draw gibberish of 2 to 30 words, mostly short."""
    draw = random.Random(use)

    def mashed(rows: Sequence[str]) -> str:
        row = draw.choice([*rows, rows[1], rows[1]])
        hands = [row[start : start + 4] for start in draw.choices(range(len(row) - 3), k=2)]
        return "".join(draw.choices("".join(hands), k=draw.randint(2, 10)))

    words: dict[str, Callable[[], str]] = {
        "Q keys": lambda: mashed(KEYBOARDS["Q"]),
        "F keys": lambda: mashed(KEYBOARDS["F"]),
        "letters": lambda: "".join(draw.choices(ascii_lowercase + "çğıöşü", k=draw.randint(2, 10))),
        "lorem": lambda: draw.choice(LOREM.split()),
    }
    lengths = [draw.choice([2, 3, 4, 6, 10, 30]) for _ in range(GENERATED)]
    return {kind: [" ".join(word() for _ in range(length)) for length in lengths] for kind, word in words.items()}


@cache
def own_rows(data: Path, file: str, use: str) -> tuple[list[str], list[str]]:
    """Return the rows to fit on and those to judge: test rows or, for tuning, a fifth of the train rows."""
    table = pd.read_parquet(data / f"{file}.parquet").sample(frac=1, random_state=0)
    train = clean(table.query("split == 'train'").text.tolist())
    if use == "tuning":
        return train[len(train) // 5 :], train[: len(train) // 5]
    return train, clean(table.query("split == 'test'").text.tolist())


def print_marked(options: argparse.Namespace, rows: int | None = None, check: str = "understands") -> None:
    samples = written(options.use) | generated(options.use)
    samples |= {path.name: clean(path.read_text(encoding="utf-8").splitlines()) for path in options.texts}
    shares = {}
    for file in FILES:
        corpus, own = own_rows(options.data, file, options.use)
        passes = getattr(Preparation.fit("folded", corpus[:rows]), check)
        typed = {"own": own, "ASCII capitals": [fold(text).upper() for text in own]}
        shares[file] = {kind: 100 * np.mean(~passes(texts)) for kind, texts in (typed | samples).items()}
    print(pd.DataFrame(shares).T.round(1).to_string())
    print("Samples:", ", ".join(f"{kind} {len(texts)}" for kind, texts in samples.items()))


def marked(options: argparse.Namespace) -> None:
    """The percentage that is marked by a preparation fitted on each set's train rows."""
    print_marked(options)


def small(options: argparse.Namespace) -> None:
    """The same, fitted on 200 rows."""
    print_marked(options, rows=200)


def knows(options: argparse.Namespace) -> None:
    """The percentage that `knows` alone marks."""
    print_marked(options, check="knows")


def bilingual(options: argparse.Namespace) -> None:
    """The percentage that is marked when the English tuning messages are a share of the corpus."""
    english = written("tuning")["English"]
    turkish, _ = own_rows(options.data, "telecom", options.use)
    samples = written("held-out") | generated("held-out")
    shares = {}
    for percent in (100, 50, 10, 5, 2, 1):
        preparation = Preparation.fit("folded", english + turkish[: len(english) * (100 - percent) // percent])
        shares[f"{percent}% English"] = {
            "English, by knows": 100 * np.mean(~preparation.knows(samples["English"])),
            **{kind: 100 * np.mean(~preparation.understands(texts)) for kind, texts in samples.items()},
        }
    print(pd.DataFrame(shares).T.round(1).to_string())


def cost(options: argparse.Namespace) -> None:
    """CPU milliseconds: a first call, then the best of five on 50,000 rows of the pool."""
    print(f"reading the word lists, once in a process: {1000 * cpu_timed(Languages)[1]:.0f}")
    raw = random.Random(0).sample(pool(options.data), 50_000)
    cleaned = clean(raw)
    for name in ("municipal", "telecom_sentiment"):
        classifier = fitted(Candidate.of("linear"), SETS[name].rows(options.data)).classifier
        preparation = Preparation.fit("folded", own_rows(options.data, SETS[name].file, options.use)[0])
        times = {"first call": cpu_timed(preparation.understands, ["where is it"])[1]}
        works = {
            "predict": (classifier.predict, raw),
            "knows": (preparation.knows, cleaned),
            "understands": (preparation.understands, cleaned),
        }
        times |= {what: min(cpu_timed(work, texts)[1] for _ in range(5)) for what, (work, texts) in works.items()}
        print(f"{name}:", ", ".join(f"{what} {1000 * seconds:.0f}" for what, seconds in times.items()))
    for length in (100_000, 1_000_000):
        text = " ".join(random.Random(0).choices(generated(options.use)["letters"], k=length // 10))[:length]
        print(f"a row of {length:,} random letters: {1000 * cpu_timed(preparation.understands, [text])[1]:.0f}")


def main() -> None:
    parser = Sections(__doc__, marked, small, knows, bilingual, cost)
    parser.add_argument("--use", choices=["held-out", "tuning"], default="held-out", help="which rows and samples")
    parser.add_argument(
        "--texts", nargs="+", type=Path, default=[], help="more samples: files with a text on each line"
    )
    parser.run()


if __name__ == "__main__":
    main()
