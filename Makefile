PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow lint

run: .venv/.has-play
	$(BIN)/python scripts/train.py $(ARGS)

test: .venv/.has-test
	$(BIN)/python -m pytest -q -m "not slow" -n 2 --dist loadfile

test-slow: .venv/.has-dev
	$(BIN)/python -m pytest -q -m slow -n 2

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# A .venv that could never install the package must not stay, or it would block the next try.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' || \
		{ echo "pixo-ai needs Python 3.11 to 3.13. Name one, as in: make PYTHON=python3.12 $(MAKECMDGOALS)" >&2; exit 1; }
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

# One stamp for each extra that has been installed.
.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --no-compile -e ".[$*]"
	touch $@
