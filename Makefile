# Each target sets up what it needs, in .venv. It takes Python 3.11 or later.
PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/python -m uv pip install --quiet --compile-bytecode --python $(BIN)/python

.PHONY: run test check bench soak

run: .venv/.run
	$(BIN)/vidai-asgi $(ARGS)

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 $(ARGS)

check: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev .venv/.peers
	$(BIN)/python -m benchmarks.run $(ARGS)

soak: .venv/.dev
	$(BIN)/python -m benchmarks.soak $(ARGS)

.venv/.made:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	touch $@

.venv/.run: .venv/.made pyproject.toml
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: .venv/.made pyproject.toml
	$(INSTALL) --editable '.[dev]'
	touch $@

.venv/.peers: .venv/.made
	npm install --silent --prefix .venv/peers @copilotkit/aimock
	$(PYTHON) -m venv .venv/peers/python
	.venv/peers/python/bin/pip install --quiet llmock
	touch $@
