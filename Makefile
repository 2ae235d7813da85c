# Everything here needs only Python 3.11+ and make.
PYTHON ?= python3
CORES ?= all
BIN = .venv/bin
INSTALLED = .venv/installed

.PHONY: report test test-slow lint bench reference docs pins

report: $(INSTALLED)
	$(BIN)/snakemake --cores $(CORES) $(ARGS)

# REPROREC_DATA=DIR adds the tests on real data.
test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup $(ARGS)

test-slow: $(INSTALLED)
	$(BIN)/pytest -m slow --numprocesses 2 --dist worksteal $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint --config fetch=none

bench: $(INSTALLED) .venv-peers/installed
	$(BIN)/python -m benchmarks.peers $(ARGS)
	$(BIN)/python -m benchmarks.interfaces $(ARGS)
	$(BIN)/python -m benchmarks.scale

# Track the last run as the one that later runs are compared with.
reference:
	cp reports/summary.csv reports/reference/summary.csv

docs: $(INSTALLED)
	$(BIN)/python docs/config_reference.py

# Needs uv.
pins:
	uv pip compile --quiet pyproject.toml --group dev --constraint envs/versions.txt --universal \
		--python-version 3.11 --no-header --no-annotate --output-file envs/requirements.txt
	$(PYTHON) envs/pin.py

$(INSTALLED): envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --no-deps --requirement envs/requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv --clear .venv-peers
	.venv-peers/bin/pip install --quiet --no-deps --requirement benchmarks/peers.txt
	touch $@
