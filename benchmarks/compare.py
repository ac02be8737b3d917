"""Kalbur beside each peer: python -m benchmarks.compare DATA_FOLDER [PATH ...] [--model FOLDER]

The paths with a transformer need --model: the folder of a `transformer` that was trained on movies.
"""

from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

import pandas as pd

from benchmarks.contestants import show

# Each path's module and function, and whether it needs the model. Imported when it runs: the GPU path needs no Java.
PATHS = {
    "job": ("spark.jobs", "compare", False),
    "scale": ("spark.growth", "scale", False),
    "waits": ("waits", "compare", False),
    "transformer": ("transformer", "compare", True),
    "cascade": ("cascade", "compare", True),
    "fine-tuning": ("finetune", "compare", False),
    "gpu": ("gpu", "compare", False),
    "linear": ("spark.scoring", "linear", False),
    "spark-transformer": ("spark.scoring", "transformer", True),
}


def with_ratios(results: pd.DataFrame) -> pd.DataFrame:
    """How many times as fast Kalbur is as each peer."""
    pace = results.seconds / results.rows
    ours = pace.where(results.contestant == "kalbur").groupby([results.path, results.input]).transform("first")
    return results.assign(kalbur_is=(pace / ours).map("{:.2f}x".format).mask(results.contestant == "kalbur", ""))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("paths", nargs="*", metavar="PATH", help=f"of {', '.join(PATHS)} (default: all but gpu)")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    names = arguments.paths or [name for name in PATHS if name != "gpu"]
    for name in names:
        if name not in PATHS or (PATHS[name][2] and not arguments.model):
            parser.error(f"{name} needs --model" if name in PATHS else f"there is no path {name}")
    for module, function, needs_model in map(PATHS.get, names):
        compare = getattr(import_module(f"benchmarks.{module}"), function)
        show(with_ratios(compare(arguments.data.absolute(), *[arguments.model] * needs_model)))
        print(flush=True)


if __name__ == "__main__":
    main()
