PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# PyPI's Linux build of torch brings gigabytes of CUDA. Where pip has no local CPU build, ask
# PyTorch's own index for one.
CPU_TORCH := https://download.pytorch.org/whl/cpu

.PHONY: setup demo test lint verify benchmark

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	-$(BIN)/pip install -q -c constraints.txt --no-deps --no-index torch 2>/dev/null \
		|| $(BIN)/pip install -q -c constraints.txt --no-deps --index-url $(CPU_TORCH) torch
	$(BIN)/pip install -q -c constraints.txt -e ".[cluster,dev]"
	touch $@

demo: setup
	$(BIN)/autograder demo --out demo

test: setup
	$(BIN)/pytest -n 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

verify: setup
	$(BIN)/autograder verify

benchmark: setup
	$(BIN)/python -m benchmarks.peers
