"""Runs the tests marked `gpu`, and then the benchmark beside Hugging Face.

It needs no Java, Spark, network or installed Kalbur. The wheels go into a temporary folder, so the host stays as it is.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.gpu.wheels import ROOT, WHEELS

REHEARSAL = ["--processes=2", "--rows=48"]  # BERT-base is slow on a CPU
SETTINGS = {"HF_HUB_OFFLINE": "1", "PYTHONUNBUFFERED": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


def python(*arguments: object) -> bool:
    """Run this interpreter in the tree, and tell whether it succeeded."""
    return subprocess.run([sys.executable, *map(str, arguments)], cwd=ROOT).returncode == 0


def install(site: str) -> None:
    if not (wheels := sorted(WHEELS.glob("*.whl"))):
        sys.exit(f"There are no wheels in {WHEELS}. Run `make gpu-wheels` where there is a network, and copy them.")
    options = ["--quiet", "--no-index", "--no-deps", "--no-cache-dir", "--root-user-action=ignore"]
    if not python("-m", "pip", "--disable-pip-version-check", "install", *options, f"--target={site}", *wheels):
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        sys.exit(f"The wheels do not install. Gather them for this Python: make gpu-wheels GPU_PYTHON={version}")
    sys.path.insert(1, site)
    os.environ["PYTHONPATH"] = os.pathsep.join([str(ROOT), site])


def describe_host(rehearsal: bool) -> str:
    """Name the device and the libraries. With no usable GPU, exit unless this is a rehearsal."""
    import torch
    import transformers

    from kalbur.errors import InputError
    from kalbur.models.neural.device import describe, device_of, find_gpu, scoring_dtype

    try:
        device = device_of(find_gpu())
    except InputError as error:
        sys.exit(f"Nothing was checked. {error}")
    if device.type == "cpu" and not rehearsal:
        sys.exit("Nothing was checked: this machine has no GPU. To rehearse on the CPU: make gpu-check CPU=1")
    libraries = f"torch {torch.__version__}, transformers {transformers.__version__}"
    return f"{describe(device, scoring_dtype(device))}, Python {sys.version.split()[0]}, {libraries}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="rehearse on the CPU")
    parser.add_argument("--data", type=Path, help="the public sets' folder; made-up texts by default")
    arguments = parser.parse_args()
    started = time.monotonic()
    os.environ.update(SETTINGS | ({"CUDA_VISIBLE_DEVICES": ""} if arguments.cpu else {}))
    benchmark = [*([arguments.data.resolve()] if arguments.data else []), *(REHEARSAL if arguments.cpu else [])]
    with TemporaryDirectory() as site:
        install(site)
        host = describe_host(arguments.cpu)
        print(host, flush=True)
        passed = {  # a failed test does not stop the benchmark: time on a GPU is dear
            "tests": python("-m", "pytest", "-m", "gpu", "-p", "no:cacheprovider", "--tb=short", "tests/gpu"),
            "benchmark": python("-m", "benchmarks.gpu", *benchmark),
        }
    outcomes = ", ".join(f"{step} {'passed' if good else 'FAILED'}" for step, good in passed.items())
    name = "Rehearsal, which says nothing of a GPU" if arguments.cpu else "GPU check"
    print(f"{name}: {outcomes}, in {time.monotonic() - started:.0f} s on {host}.")
    sys.exit(0 if all(passed.values()) else 1)


if __name__ == "__main__":
    main()
