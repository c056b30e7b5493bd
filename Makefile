PYTHON ?= python3
CONFIG ?= german.yaml
DATA ?= ../shared/data
BIN := .venv/bin

.PHONY: score test lint bench bench-quality bench-selection bench-speed bench-shapes bench-features bench-dask bench-editor

score: .venv/.installed
	@config="$(CONFIG)"; \
	if [ ! -f "$$config" ] && [ -f "configs/$$config" ]; then config="configs/$$config"; fi; \
	$(BIN)/scorecard run "$$config"

test: .venv/.installed-dev
	$(BIN)/python -m pytest --numprocesses 2

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: bench-quality bench-selection bench-speed

bench-quality bench-selection: bench-%: .venv/.installed-dev .venv-peers/.installed
	$(BIN)/python -m benchmarks.$* "$(DATA)"

bench-speed: .venv/.installed-dev .venv-peers/.installed
	$(BIN)/python -m benchmarks.speed

bench-shapes bench-features bench-dask bench-editor: bench-%: .venv/.installed-dev
	$(BIN)/python -m benchmarks.$*

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	@$(BIN)/python -m compileall -q scorecard pipelines
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	@$(BIN)/python -m compileall -q scorecard pipelines
	@touch $@ .venv/.installed

.venv-peers/.installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement $<
	@touch $@
