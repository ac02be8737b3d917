PYTHON ?= python3
ACTIVATE = . .venv/bin/activate
INSTALL = .venv/bin/uv pip install --quiet --python .venv/bin/python --constraints constraints.txt
READY = .venv/.ready
WEED ?= $(CURDIR)/.venv/seaweedfs/bin/weed
GPU_PYTHON ?= 3.12

.PHONY: demo test test-slow test-cluster ageing gpu-wheels gpu-check lint wheel licences audit setup java seaweedfs

demo: setup
	$(ACTIVATE) && kalbur demo .

test: lint
	$(ACTIVATE) && OMP_NUM_THREADS=1 pytest --numprocesses 2 --dist loadfile

test-slow: setup seaweedfs
	$(ACTIVATE) && WEED="$(WEED)" pytest -m slow

test-cluster: setup seaweedfs
	$(ACTIVATE) && WEED="$(WEED)" pytest -m slow tests/slow/test_cluster.py

ageing: setup
	$(ACTIVATE) && python -m benchmarks.spark.ageing "$(or $(DATA),$(error Name the public sets' folder: make ageing DATA=FOLDER))"

# Neither needs set-up or Java. The first runs where there is a network, and the second on the GPU host.
gpu-wheels:
	$(PYTHON) -m tests.gpu.wheels --python $(GPU_PYTHON)

gpu-check:
	$(PYTHON) -m tests.gpu.check $(if $(filter-out 0,$(CPU)),--cpu) $(if $(DATA),--data "$(DATA)")

lint: setup
	$(ACTIVATE) && ruff check && ruff format --check && mypy && lint-imports --no-logo

wheel: setup
	.venv/bin/uv build --quiet --wheel

licences: setup
	.venv/bin/uv tool run pip-licenses --python .venv/bin/python --format json | .venv/bin/python -c \
	    'import json, sys; [print(p["Name"].ljust(28), p["License"].splitlines()[0][:80]) for p in json.load(sys.stdin)]'

# With --strict, a package that could not be looked up is a failure, and not a clean result.
audit: setup
	.venv/bin/uv tool run pip-audit --strict --disable-pip --no-deps --requirement constraints.txt

setup: java $(READY)

seaweedfs: setup
	@test -x "$(WEED)" || command -v micromamba >/dev/null || { \
	    echo "The cluster test needs SeaweedFS: install micromamba, or run make with WEED=/path/to/weed." >&2; \
	    exit 1; }
	@test -x "$(WEED)" || micromamba create --quiet --yes --prefix "$(CURDIR)/.venv/seaweedfs" \
	    --override-channels --channel conda-forge seaweedfs=4.18

# Spark 3.5's Arrow fails on Java 21 and later.
java:
	@"$${JAVA_HOME:+$$JAVA_HOME/bin/}java" -version 2>&1 | grep -Eq 'version "(11|17)[."]' || { \
	    echo "Kalbur needs Java 17: run 'sudo apt install openjdk-17-jre-headless' (macOS: 'brew install --cask temurin@17'), and set JAVA_HOME if you have several." >&2; \
	    exit 1; }

$(READY): pyproject.toml constraints.txt pipelines/install.py | java
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Kalbur needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --disable-pip-version-check --constraint constraints.txt uv
	@echo "Installing packages; the first time takes a few minutes."
	@# Without a GPU, torch's CPU build saves several GB. Where its index is out of reach, the next step takes the usual one.
	@command -v nvidia-smi >/dev/null || UV_HTTP_RETRIES=0 $(INSTALL) --torch-backend cpu torch 2>/dev/null || true
	$(INSTALL) --editable '.[dev]'
	.venv/bin/kalbur setup
	@touch $@
