PYTHON ?= python3
VENV := .venv
RIG := .rig
PY := $(VENV)/bin/python
CORE := CMakeLists.txt $(shell find src -path '*/emu/core/*' -type f -o -path '*/emu/abi/*' -type f)
CPP = $(shell git ls-files '*.cpp' '*.h' '*.hpp')
# Builds are not isolated, so that they are incremental. One of Hydra's dependencies needs setuptools and wheel.
BUILD_TOOLS := scikit-build-core nanobind cmake ninja setuptools wheel

.PHONY: env demo test lint format

# Bytecode is written here too, since PYTHONDONTWRITEBYTECODE would have every worker compile the sources again.
env: $(VENV)/.core
	@$(PY) -m compileall -q src

demo: env
	$(PY) -m xbench +exp=bcast2 -m sb=16384,49152

test: env
	$(PY) -m pytest -n auto --dist loadgroup $(ARGS)

lint: $(VENV)/.dev
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	@$(VENV)/bin/clang-format --dry-run --Werror $(CPP)

format: $(VENV)/.dev
	$(PY) -m ruff check --fix-only .
	$(PY) -m ruff format .
	@$(VENV)/bin/clang-format -i $(CPP)

test: $(VENV)/.dev

$(VENV)/.runtime: pyproject.toml
	test -x $(PY) || $(PYTHON) -m venv $(VENV)
	$(PY) -m pip install -q $(BUILD_TOOLS)
	$(PY) -m pip install -q --no-build-isolation -e .
	touch $@ $(VENV)/.core

$(VENV)/.core: $(VENV)/.runtime $(CORE)
	$(PY) -m pip install -q --no-build-isolation --no-deps -e .
	touch $@

$(VENV)/.dev: $(VENV)/.runtime
	$(PY) -m pip install -q --no-build-isolation -e '.[dev]'
	touch $@

include tools/rig.mk
