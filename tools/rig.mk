# The rig: real ttnn, in an environment of its own that this checkout is linked into.
.PHONY: rig

# ttnn has wheels for these alone.
RIG_PYTHON ?= $(shell for version in 3.12 3.10; do \
	PYENV_VERSION=$$version python$$version -c 'import sys; print(sys.executable)' 2>/dev/null && break; done)
RIG_PACKAGES := gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf libstdc++-12-dev-riscv64-cross

# On the emulator ttnn needs no compiler. On a simulator it does, and installing that takes root.
rig: $(RIG)/.setup $(CORE)
	dpkg -s $(RIG_PACKAGES) >/dev/null 2>&1 || { apt-get update -qq && apt-get install -y -qq $(RIG_PACKAGES); }

test-slow: $(if $(RIG_PYTHON),$(RIG)/.setup)

$(RIG)/.setup: pyproject.toml src/xbench/emu/include/lltt.h $(shell find tools/rig -type f)
	tools/rig/setup $(RIG) $(or $(RIG_PYTHON),$(error ttnn needs Python 3.10 or 3.12. Name one with RIG_PYTHON))
	touch $@
