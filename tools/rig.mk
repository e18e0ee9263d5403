# The rig: real ttnn on a simulator, in an environment of its own with this checkout installed.
.PHONY: rig

rig: $(RIG)/.core

# Once there is a rig, the tests keep it up to date.
test: $(if $(wildcard $(RIG)/.setup),rig)

$(RIG)/.setup: pyproject.toml $(shell find tools/rig -type f)
	tools/rig/setup $(RIG)
	touch $@

$(RIG)/.core: $(RIG)/.setup $(CORE)
	$(RIG)/bin/python -m pip install -q --no-build-isolation --no-deps -e .
	touch $@
