"""What augmentation adds to a small table: python -m benchmarks.augmentation DATA_FOLDER [SECTION ...]

Times are process CPU time on one core. No test row is read.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.data import SETS
from benchmarks.measure import cpu_timed
from benchmarks.sections import Sections
from kalbur.data.augment import augment
from kalbur.data.augment_settings import AugmentSettings
from kalbur.data.near_duplicates import find_near_duplicates
from kalbur.data.noise import add_noise
from kalbur.models.candidate import Candidate
from kalbur.models.training import train_model

FEW_ROWS, SCORED_ROWS = 500, 2_000


def few_rows(table: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A small table to train on, and other train rows, with no near-duplicate in it, to validate on."""
    rows = table.sample(FEW_ROWS + SCORED_ROWS, random_state=seed)
    groups = find_near_duplicates(rows.text).groups
    rows = rows.assign(group=groups)[~groups.duplicated()].reset_index(drop=True)
    splits = np.where(np.arange(FEW_ROWS) < 0.9 * FEW_ROWS, "train", "validation")
    return rows[:FEW_ROWS].assign(split=splits), rows[FEW_ROWS:]


def right_answers(rows: pd.DataFrame, scored: pd.DataFrame) -> np.ndarray:
    """Whether each scored row gets its label: as written, and with typos."""
    classifier, texts = train_model(Candidate.of("linear"), rows).classifier, scored.text.tolist()
    variants = (texts, add_noise(texts, "typos", seed=1))
    return np.array([classifier.predict(variant).label.to_numpy() == scored.label for variant in variants], float)


def compare(data: Path, methods: dict[str, AugmentSettings], names: tuple[str, ...], seeds: int) -> None:
    results, tables = [], {name: SETS[name].without_test_rows(data) for name in names}
    for name, seed in ((name, seed) for name in names for seed in range(seeds)):
        rows, scored = few_rows(tables[name], seed)
        before = right_answers(rows, scored)
        for method, settings in methods.items():
            more, seconds = cpu_timed(augment, rows, settings)
            gain = 100 * (right_answers(more, scored) - before)
            figures = {"before": 100 * before[0].mean(), "gain": gain[0].mean(), "gain_with_typos": gain[1].mean()}
            spread = {"standard_error": gain[0].std() / len(scored) ** 0.5, "new_rows": len(more) - len(rows)}
            results.append({"method": method, "set": name, **figures, **spread, "seconds": seconds})
    print(pd.DataFrame(results).groupby(["method", "set"]).mean().round(1).to_string())


def rules(options: argparse.Namespace) -> None:
    methods = {"typing_noise": AugmentSettings(typing_noise=True)}
    if options.synonyms:
        methods["synonyms"] = AugmentSettings(synonyms_file=options.synonyms)
    compare(options.data, methods, ("municipal", "movies", "fsmtsa"), seeds=3)


def masked(options: argparse.Namespace) -> None:
    settings = AugmentSettings(synonyms_model=options.synonyms_model)
    compare(options.data, {"masked_synonyms": settings}, ("fsmtsa",), seeds=1)


def generation(options: argparse.Namespace) -> None:
    methods = {"generation": AugmentSettings(generation_model=options.generation_model, max_rows=128, max_tokens=48)}
    if options.translation_models:
        there, back = options.translation_models
        methods["back_translation"] = AugmentSettings(translation_model=there, back_translation_model=back)
    compare(options.data, methods, ("fsmtsa",), seeds=1)


def main() -> None:
    sections = Sections(__doc__, rules, masked, generation)
    sections.add_argument("--synonyms", type=Path, help="a synonyms file, for `rules`")
    sections.add_argument("--synonyms-model", default="google-bert/bert-base-multilingual-cased")
    sections.add_argument("--generation-model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    sections.add_argument("--translation-models", nargs=2, metavar=("FROM_TURKISH", "INTO_TURKISH"))
    with threadpool_limits(1):
        sections.run()


if __name__ == "__main__":
    main()
