VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
INSTALL := -m pip install --quiet --only-binary :all:

.PHONY: install demo test lint benchmark

install: .venv/.dev

demo: .venv/.core
ifdef PHOTO
	$(BIN)/lesionkit analyze "$$PHOTO" -o lesionkit-results
else
	$(BIN)/lesionkit demo
endif

test: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --durations 10

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/.dev .venv-peers/.ready
	$(BIN)/python benchmarks/speed.py "$$SMALL" "$$FULL_SIZE" --peers .venv-peers/bin/python $${OLDER:+--older "$$OLDER"}

# Ultralytics is under the AGPL, so the peers live apart from lesionkit.
.venv-peers/.ready: | .venv-peers/bin/python$(VERSION)
	.venv-peers/bin/python $(INSTALL) segmentation-models-pytorch ultralytics opencv-python-headless
	touch $@

# An environment that another version of Python made is replaced.
$(BIN)/python$(VERSION) .venv-peers/bin/python$(VERSION): %/bin/python$(VERSION):
	@if $(PYTHON) --version 2>/dev/null | grep -qF "Python $(VERSION)."; then $(PYTHON) -m venv --clear $*; \
	elif command -v uv >/dev/null; then uv venv --quiet --clear --seed --python $(VERSION) $*; \
	else echo "lesionkit needs Python $(VERSION). Install it, or uv (pipx install uv), which fetches it." >&2; exit 1; fi

.venv/.core: pyproject.toml .python-version | $(BIN)/python$(VERSION)
	$(BIN)/python $(INSTALL) --editable .
	touch $@

.venv/.dev: pyproject.toml .python-version | $(BIN)/python$(VERSION)
	$(BIN)/python $(INSTALL) --editable ".[dev]"
	touch $@ .venv/.core
