PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint

install: .venv/.dev

demo: .venv/.core
ifdef PHOTO
	$(BIN)/lesionkit analyze "$$PHOTO" -o lesionkit-results
else
	$(BIN)/lesionkit demo
endif

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/.core
