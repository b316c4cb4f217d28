PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow lint

run: .venv/.has-play
	$(BIN)/python scripts/train.py experiment=first_run $(ARGS)

test: .venv/.has-test
	$(BIN)/python -m pytest -q -m "not slow" -n 2 --dist loadfile

test-slow: .venv/.has-dev
	$(BIN)/python -m pytest -q -m slow -n 2

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

# One stamp for each extra that has been installed.
.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --no-compile -e ".[$*]"
	touch $@
