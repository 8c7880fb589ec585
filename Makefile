PYTHON ?= python3

# Each target sets up an environment with what it needs, so `make demo` waits for no test tools.
APP := .venv-demo
TEST := .venv-test
DEV := .venv

# Tests often wait for a child process, so three workers keep two cores busy.
PYTEST := $(TEST)/bin/pytest -q -n 3 --dist worksteal
AGENTS := tests/real_agents
# A network namespace with only loopback. Anyone but root needs a user namespace for it.
OFFLINE := unshare --net $(if $(filter 0,$(shell id -u)),,--map-root-user)

.PHONY: demo test test-processes test-faults test-agents lint snapshots screenshots bench

demo: $(APP)/.installed
	$(APP)/bin/axiom-tui demo

test: $(TEST)/.installed
	$(PYTEST) -m 'not faults and not processes'

test-processes: $(TEST)/.installed
	$(PYTEST) -m processes

test-faults: $(TEST)/.installed
	$(PYTEST) -m faults

test-agents: $(TEST)/.installed $(AGENTS)/node_modules/.installed
	$(OFFLINE) $(TEST)/bin/pytest -q -n 2 --dist worksteal $(AGENTS)

lint: $(DEV)/.installed
	$(DEV)/bin/ruff check
	$(DEV)/bin/ruff format --check
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports

bench: $(TEST)/.installed
	$(TEST)/bin/python -m benchmarks.app

snapshots: $(TEST)/.installed
	UPDATE_SNAPSHOTS=1 $(TEST)/bin/pytest -q tests/ui/test_snapshots.py

screenshots: $(TEST)/.installed
	$(TEST)/bin/python -m screenshots.take

$(AGENTS)/node_modules/.installed: $(AGENTS)/package.json
	npm install --prefix $(AGENTS) --no-package-lock --no-audit --no-fund --silent
	touch $@

$(APP)/.installed: EXTRAS :=
$(TEST)/.installed: EXTRAS := [test]
$(DEV)/.installed: EXTRAS := [dev]

%/.installed: pyproject.toml
	$(PYTHON) -m venv $*
	$*/bin/python -m pip install --quiet --disable-pip-version-check --editable '.$(EXTRAS)'
	touch $@
