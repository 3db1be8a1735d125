PYTHON ?= python3
STACK ?= dev
BIN := venv/bin
PYTEST := $(BIN)/pytest -q -n auto --dist loadgroup
# The tiers that compile nothing.
USUAL_TIERS := tests/unit tests/program tests/cluster
# The install compiles only some of the SDKs' code, so Python must be free to cache the rest when it is first used.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: preview install test test-slow bench lint generate format

preview: venv/.installed
	@$(BIN)/gpupools preview $(STACK)

# Also Azure's SDK, for `gpupools check --azure`.
install: venv/.installed-azure

# A tier that is named, as in TIER=engine, runs whole, and fails where a tool cannot be had.
test: venv/.installed-dev
	@$(if $(TIER),CI=true) $(PYTEST) $(if $(TIER),$(addprefix tests/,$(TIER)),-m 'not slow' $(USUAL_TIERS))

test-slow: venv/.installed-dev
	@$(PYTEST) -m slow $(USUAL_TIERS)

bench: venv/.installed-dev
	@$(BIN)/python -m tests.bench

lint: venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Rewrites the files that are generated from the settings and the templates, and the golden files.
generate: venv/.installed
	$(BIN)/python -m scripts.generate
	$(BIN)/python -m tests.support.edit_table
	$(BIN)/python -m tests.program.goldens

format: venv/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

venv/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "gpupools needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	@$(PYTHON) scripts/install.py
	@touch $@

venv/.installed-dev: venv/.installed-azure
venv/.installed-%: requirements-%.txt venv/.installed
	$(BIN)/pip install --quiet --disable-pip-version-check -r $<
	@touch $@
