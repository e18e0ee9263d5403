# The rig: real ttnn on a simulator, in an environment of its own that this checkout is linked into.
.PHONY: rig

rig: $(RIG)/.setup $(CORE)

# Once there is a rig, the tests keep it up to date.
test: $(if $(wildcard $(RIG)/.setup),rig)

$(RIG)/.setup: pyproject.toml $(shell find tools/rig -type f)
	tools/rig/setup $(RIG)
	touch $@
