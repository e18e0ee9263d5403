PYTHON ?= python3
VENV := .venv
RIG := .rig
PY := $(VENV)/bin/python
CORE := src/xbench/emu/_core.abi3.so
SANITIZED := build/sanitized
HEADERS := src/xbench/emu/pinned/made-by
NODE_TOOLS := node_modules/.package-lock.json
PYTEST := $(PY) -m pytest -n auto --dist loadgroup
SLOW := slow or ttnn or rig or ttsim or slurm or browser or packaging
CPP = $(shell git ls-files '*.cpp' '*.h' '*.hpp')
# Links the checkout into an environment and builds nothing, so that every environment shares $(CORE).
LINK := install -q --no-compile --no-build-isolation \
	-C wheel.cmake=false -C wheel.platlib=true -C editable.mode=inplace -e
# One of Hydra's dependencies needs setuptools and wheel.
LINK_TOOLS := 'pip>=23.1' scikit-build-core setuptools wheel

# The core builds while pip installs. Python writes the bytecode that is used, which is a small part of it all.
MAKEFLAGS += -j2
unexport PYTHONDONTWRITEBYTECODE

.PHONY: env demo test test-slow sanitize lint format manual

env: $(CORE) $(HEADERS) $(VENV)/.runtime
	@$(PY) -m compileall -q src

demo: env
	$(PY) -m xbench +exp=bcast2 -m sb=16384,49152

test: env $(VENV)/.dev
	$(PYTEST) -m "not ($(SLOW))" $(ARGS)

test-slow: env $(VENV)/.dev
	$(PYTEST) -m "$(SLOW)" $(ARGS)
	$(if $(ARGS),,$(MAKE) sanitize)

sanitize: $(SANITIZED)/_core.abi3.so $(HEADERS) $(VENV)/.dev
	tools/sanitized $(SANITIZED) $(PYTEST) $(or $(ARGS),@tests/sanitized.txt)

lint: $(VENV)/.dev $(CORE) $(NODE_TOOLS)
	$(PY) -m nanobind.stubgen -q -m xbench.emu._core -o src/xbench/emu/_core.pyi
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	$(VENV)/bin/lint-imports --no-cache
	$(PY) tools/layers.py emulator
	@$(VENV)/bin/clang-format --dry-run --Werror $(CPP)
	npx biome check --error-on-warnings
	npx tsc
	node tools/bundle-libraries.js --check

format: $(VENV)/.dev $(NODE_TOOLS)
	$(PY) -m ruff check --fix-only .
	$(PY) -m ruff format .
	@$(VENV)/bin/clang-format -i $(CPP)
	npx biome check --write

manual: env
	$(PY) tools/manual_tables.py

$(NODE_TOOLS): package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund

$(VENV)/.tools: pyproject.toml
	test -x $(PY) || $(PYTHON) -m venv $(VENV)
	$(PY) -m pip install -q --no-compile $(LINK_TOOLS) 'nanobind>=3,<4' cmake ninja
	touch $@

$(VENV)/.runtime: $(VENV)/.tools
	$(PY) -m pip $(LINK) .
	tools/quiet-finder $(VENV)
	touch $@

$(VENV)/.dev: $(VENV)/.runtime
	$(PY) -m pip $(LINK) '.[dev]'
	tools/quiet-finder $(VENV)
	touch $@

$(HEADERS): tools/fetch_headers.py | $(VENV)/.tools
	$(PY) tools/fetch_headers.py

# The packaging test builds a wheel in the same folder, and leaves SKBUILD_STATE set.
CONFIGURE = $(VENV)/bin/cmake -G Ninja --log-level=WARNING -USKBUILD_STATE \
	-DCMAKE_MAKE_PROGRAM="$(CURDIR)/$(VENV)/bin/ninja" -DPython_EXECUTABLE="$(CURDIR)/$(PY)" \
	-Dnanobind_DIR="$$($(PY) -m nanobind --cmake_dir)"

$(CORE) $(SANITIZED)/_core.abi3.so: CMakeLists.txt $(shell find emulator -type f) | $(VENV)/.tools

# .ci/run starts this build early, so a second one may have to wait for it.
$(SANITIZED)/_core.abi3.so:
	mkdir -p $(@D)
	flock $(@D) $(CONFIGURE) -B $(@D) -DCMAKE_BUILD_TYPE=None -DXBENCH_SANITIZE=ON
	MAKEFLAGS= flock $(@D) $(VENV)/bin/cmake --build $(@D) -- --quiet
	touch $@

$(CORE):
	$(CONFIGURE) -B build/core -DCMAKE_BUILD_TYPE=Release
	MAKEFLAGS= $(VENV)/bin/cmake --build build/core -- --quiet
	$(VENV)/bin/cmake --install build/core --prefix src
	touch $@

include tools/rig.mk
