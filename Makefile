PYTHON ?= python3

# Each target sets up an environment with what it needs, so `make demo` waits for no test tools.
APP := .venv-demo
TEST := .venv-test
DEV := .venv

.PHONY: demo test lint screenshots bench

demo: $(APP)/.installed
	$(APP)/bin/axiom-tui demo

test: $(TEST)/.installed
	$(TEST)/bin/pytest -q -n auto --maxprocesses 4 --dist worksteal

lint: $(DEV)/.installed
	$(DEV)/bin/ruff check
	$(DEV)/bin/ruff format --check
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports

bench: $(TEST)/.installed
	$(TEST)/bin/python -m benchmarks.app

screenshots: $(TEST)/.installed
	$(TEST)/bin/python -m screenshots.take

$(APP)/.installed: EXTRAS :=
$(TEST)/.installed: EXTRAS := [test]
$(DEV)/.installed: EXTRAS := [dev]

%/.installed: pyproject.toml
	$(PYTHON) -m venv $*
	$*/bin/python -m pip install --quiet --disable-pip-version-check --editable '.$(EXTRAS)'
	touch $@
