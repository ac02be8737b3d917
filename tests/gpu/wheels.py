"""Gathers the wheels that `tests.gpu.check` needs on a GPU host with no network, at the versions in constraints.txt."""

import argparse
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
WHEELS = ROOT / ".wheels"
MAX_MIB = 64  # of the tree with the wheels
PLATFORMS = ["manylinux2014_x86_64", *(f"manylinux_2_{glibc}_x86_64" for glibc in range(17, 29))]

# Every other dependency in pyproject.toml is carried, with what it needs in turn.
ON_THE_HOST = {
    *("charset-normalizer", "filelock", "jinja2", "markupsafe", "numba", "numpy", "pyarrow", "python-dateutil"),
    *("regex", "safetensors", "scikit-learn", "scipy", "setuptools", "tokenizers", "torch", "transformers"),
}
NOT_FOR_NEURAL_MODELS = {
    *("pyspark", "delta-spark", "spark-nlp", "deltalake", "great-expectations", "openpyxl"),
    *("gensim", "imbalanced-learn", "skops", "xgboost", "xgboost-cpu"),
}


def carried() -> list[str]:
    """List the project's dependencies that the check needs and a GPU host may lack."""
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    names = {re.split(r"[^\w.-]", requirement)[0].lower() for requirement in requirements}
    return sorted(names - ON_THE_HOST - NOT_FOR_NEURAL_MODELS)


def gather(python: str) -> None:
    shutil.rmtree(WHEELS, ignore_errors=True)
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:", f"--dest={WHEELS}"]
    host = [f"--python-version={python}", "--implementation=cp", *(f"--platform={name}" for name in PLATFORMS)]
    subprocess.run([*download, *host, f"--constraint={ROOT / 'constraints.txt'}", *carried()], check=True)
    for wheel in list(WHEELS.iterdir()):
        if wheel.name.partition("-")[0].replace("_", "-").lower() in ON_THE_HOST:
            wheel.unlink()


def mib_to_carry() -> float:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    tree = [ROOT / name for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")]
    return sum(file.stat().st_size for file in [*tree, *WHEELS.iterdir()] if file.is_file()) / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default="3.12", help="the GPU host's version")
    gather(parser.parse_args().python)
    size = mib_to_carry()
    print(f"The tree with the {len(list(WHEELS.iterdir()))} wheels in {WHEELS.name} takes {size:.1f} MiB.")
    if size > MAX_MIB:
        sys.exit(f"That is over {MAX_MIB} MiB. Remove stray files, or leave a package out in tests/gpu/wheels.py.")


if __name__ == "__main__":
    main()
