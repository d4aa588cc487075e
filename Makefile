PYTHON ?= python3
BIN := .venv/bin
LOWEST := build/lowest
PYTEST := pytest --numprocesses auto --dist loadfile --no-loadscope-reorder

# The published data files, where a folder beside the checkout has them.
ifneq ($(wildcard ../shared/data),)
export SEGMENTRY_MIRROR ?= $(abspath ../shared/data)
endif

.PHONY: run test test-lowest lint bench bench-choice bench-classes bench-tracking pins

run: .venv/installed
	$(BIN)/snakemake

test: .venv/installed
	$(BIN)/$(PYTEST)

# The wheel, with the oldest libraries that pyproject.toml allows. TESTS narrows the run.
# The slurm extra is left out, since it would bring a newer NumPy.
test-lowest: .venv/installed
	rm -rf $(LOWEST)
	$(BIN)/uv venv --quiet --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip compile pyproject.toml --quiet --python $(LOWEST) --resolution lowest-direct \
		--extra postgres --extra mysql --extra s3 --output-file $(LOWEST)/pins.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) --compile-bytecode --constraint $(LOWEST)/pins.txt '.[dev]'
	$(LOWEST)/bin/$(PYTEST) $(TESTS)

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
