PYTHON ?= python3
BIN := .venv/bin

# The published data files, where a folder beside the checkout has them.
ifneq ($(wildcard ../shared/data),)
export SEGMENTRY_MIRROR ?= $(abspath ../shared/data)
endif

.PHONY: run test lint bench bench-choice bench-classes bench-tracking pins

run: .venv/installed
	$(BIN)/snakemake

test: .venv/installed
	$(BIN)/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# BLAS settings in the environment would handicap the peers.
bench: .venv/peers
	$(BIN)/python -m compileall -q src benchmarks
	env $$(env | sed -n 's/^\(OPENBLAS[A-Z0-9_]*\)=.*/-u \1/p') $(BIN)/python -m benchmarks.speed $(PARTS)

bench-choice bench-classes bench-tracking: bench-%: .venv/installed
	$(BIN)/python -m benchmarks.$*

pins: .venv/installed
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --extra dev --extra slurm \
		--no-header --no-annotate --output-file requirements.txt

.venv/installed: requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --requirement requirements.txt --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/peers: .venv/installed
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint requirements.txt --editable '.[bench]'
	touch $@
