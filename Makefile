PYTHON ?= python3
BIN := .venv/bin

.PHONY: test lint coverage demo stress bench

test: lint .tools/.installed
	$(BIN)/pytest -n auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

coverage: .venv/.dev .tools/.installed
	$(BIN)/coverage run -m pytest -n auto
	$(BIN)/coverage combine -q && $(BIN)/coverage html -q && $(BIN)/coverage report

stress: .venv/.dev
	WM_STRESS=1 $(BIN)/pytest tests/reliability

demo: .venv/.installed
	@$(BIN)/python examples/demo.py

# CORPORA is a folder of source trees; docs/benchmarks.md lists them.
bench: .venv/.dev
	$(BIN)/python benchmarks/speed.py "$(CORPORA)"

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@

# The real agent client and TypeScript's library, for the tests. Without npm those tests are skipped.
.tools/.installed: tests/tools.json
	@mkdir -p .tools && cp $< .tools/package.json
	if command -v npm >/dev/null; then \
	  npm install --prefix .tools --ignore-scripts --no-audit --no-fund --silent && touch $@; fi
