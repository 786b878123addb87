# Each target sets up what it needs, in .venv. It takes Python 3.11 or later.
PYTHON ?= python3
BIN = .venv/bin
UV = $(BIN)/python -m uv
INSTALL = $(UV) pip install --quiet --compile-bytecode --python $(BIN)/python
JAVASCRIPT = tests/javascript
LOWEST = .venv/lowest
FRAMEWORKS = .venv/frameworks
LOWEST_TESTS = tests/test_server.py tests/test_plugin.py tests/providers/test_vidaimock.py \
	tests/engine/test_generators.py tests/engine/test_state.py tests/engine/test_web.py \
	tests/asgi/test_limits.py tests/engine/test_blocking.py tests/providers/test_spec_fields.py \
	tests/providers/test_hooks.py tests/recording/test_files.py \
	tests/asgi/test_guard.py::test_an_unreadable_header_is_named \
	tests/recording/test_marker.py::test_a_miss_fails_and_names_a_command_that_mends_it \
	-k 'not (every_sdk or example or xdist or django)'

# Bytecode is kept, since many tests start a process.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-lowest test-frameworks javascript check bench bench-load bench-worst bench-resources soak

run: .venv/.run
	$(BIN)/vidai-asgi $(ARGS)

# Coverage is measured, and has to reach its threshold, only when the whole suite runs.
test: .venv/.dev $(if $(shell command -v npm),javascript)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(or $(ARGS),--cov)

# Anyio's plugin fails on this old pytest.
test-lowest: .venv/.lowest
	$(LOWEST)/bin/pytest -p no:anyio $(or $(ARGS),$(LOWEST_TESTS))

# These frameworks are large, and pin other versions of the SDKs, so they have their own environment.
test-frameworks: .venv/.frameworks
	$(FRAMEWORKS)/bin/pytest --confcutdir tests/frameworks tests/frameworks $(ARGS)

check: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

javascript: $(JAVASCRIPT)/node_modules/.made

bench: .venv/.dev .venv/.peers
	$(BIN)/python -m benchmarks.run $(ARGS)

bench-load: .venv/.dev .venv/.aiperf
	$(BIN)/python -m benchmarks.fidelity $(ARGS)

bench-worst: .venv/.dev
	$(BIN)/python -m benchmarks.worst $(ARGS)

bench-resources: .venv/.dev
	$(BIN)/python -m benchmarks.resources $(ARGS)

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

# Two steps, so that only our own dependencies are at their lowest, and not the test tools.
.venv/.lowest: .venv/.made pyproject.toml
	$(UV) venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(UV) pip compile --quiet --python $(LOWEST) --resolution lowest-direct --extra all \
		pyproject.toml > $(LOWEST)/requirements.txt
	$(UV) pip install --quiet --python $(LOWEST) --requirement $(LOWEST)/requirements.txt \
		--group lowest --editable .
	touch $@

.venv/.frameworks: .venv/.made pyproject.toml
	$(UV) venv --quiet --clear --python $(BIN)/python $(FRAMEWORKS)
	$(UV) pip install --quiet --python $(FRAMEWORKS) --group frameworks --editable '.[testing]'
	touch $@

# If this fails, the other tests still run, and the one that needs it says what is missing.
$(JAVASCRIPT)/node_modules/.made: $(JAVASCRIPT)/package.json
	-npm install --prefix $(JAVASCRIPT) --loglevel error --no-package-lock --ignore-scripts \
		--no-audit --no-fund && touch $@

# Its tokenizer is fetched now, so that the benchmark itself stays on loopback.
.venv/.aiperf: .venv/.made
	$(UV) venv --quiet --clear --python $(BIN)/python .venv/aiperf
	$(UV) pip install --quiet --compile-bytecode --python .venv/aiperf aiperf
	.venv/aiperf/bin/hf download --quiet --local-dir .venv/aiperf/tokenizer openai-community/gpt2 \
		config.json tokenizer.json tokenizer_config.json
	touch $@

.venv/.peers: .venv/.made
	npm install --silent --prefix .venv/peers @copilotkit/aimock
	$(PYTHON) -m venv .venv/peers/python
	.venv/peers/python/bin/pip install --quiet llmock
	touch $@
