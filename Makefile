PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint benchmark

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

benchmark: .venv/.dev .venv-peers/.ready
	$(BIN)/python benchmarks/speed.py "$$SMALL" "$$FULL_SIZE" --peers .venv-peers/bin/python

# Ultralytics is under the AGPL, so the peers live apart from lesionkit.
.venv-peers/.ready:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet segmentation-models-pytorch ultralytics opencv-python-headless
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/.core
