"""The compute API against the one in the ttnn wheel."""

import re

import pytest

from tests.emu.compute.wheel import WHEEL
from tests.emu.toolchain.sources import INFO, build_text
from xbench.emu.model.chip import CHIPS
from xbench.emu.toolchain import aliases, tt_metal, zig
from xbench.errors import CompileError
from xbench.hardware.program import Compute

pytestmark = pytest.mark.rig

# Each fails with any compiler that follows the standard, or names a file that the wheel lacks.
BROKEN = {
    "eltwise_unary/reverseops.h",
    "experimental/face_compressed_mm.h",
    "experimental/semaphore_compute_impl.h",
    "experimental/sinkhorn.h",
}
FUNCTION = re.compile(
    r"(?:template\s*<(?P<options>[^{};]*?)>\s*)?(?:\[\[[^\]]*\]\]\s*)?"
    r"ALWI \w+\s+(?P<name>\w+)\((?P<parameters>[^{};]*)\)\s*\{"
)
# A value for each type whose zero will not do.
VALUES = {
    "uint32_t": "1",
    "ReluConfig": "ReluConfig::none()",
    "TensorShape": "DEFAULT_TENSOR_SHAPE",
    "EltwiseBinaryReuseDestType": "EltwiseBinaryReuseDestType::DEST_TO_SRCA",
}


def headers():
    folder = WHEEL / "tt_metal/hw/inc/api/compute"
    return {str(path.relative_to(folder)): path for path in sorted(folder.rglob("*.h"))}


def public_text(path):
    text = re.sub(r"//[^\n]*|/\*.*?\*/|\[\[maybe_unused\]\]", "", path.read_text(), flags=re.DOTALL)
    text = re.sub(r"^#ifdef ARCH_QUASAR\n[^#]*", "", text, flags=re.MULTILINE)
    return text


def arguments(declarations):
    """Those that must be given, and all of them."""
    parts = [part for part in (declarations or "").split(",") if part.strip()]
    types = [re.findall(r"\w+", part.partition("=")[0])[-2] for part in parts]
    values = [VALUES.get(name, f"{name}{{}}") for name in types]
    return values[: sum("=" not in part for part in parts)], values


def calls(path):
    text = public_text(path)
    hidden = set(re.findall(r"detail::(\w+)", text))
    for found in FUNCTION.finditer(text):
        if found["name"] not in hidden and not found["name"].endswith("_impl") and "_ts_" not in found["name"]:
            for options, values in zip(arguments(found["options"]), arguments(found["parameters"]), strict=True):
                chosen = f"<{', '.join(options)}>" if options else ""
                yield f"{found['name']}{chosen}({', '.join(values)});"


def build_compute(folder, text, tree, info=INFO):
    return build_text(folder, text, config=Compute(), tt_metal=tree, info=info)


@pytest.mark.parametrize("with_tree", [False, True], ids=["alone", "with tt_metal"])
def test_every_call_of_the_headers_that_we_replace_builds_with_its_fewest_and_its_most_arguments(tmp_path, with_tree):
    replaced = {name: path for name, path in headers().items() if aliases.is_replaced(f"api/compute/{name}")}
    replaced.pop("compute_kernel_api.h")  # it passes on to tt-metal's
    body = sorted({call for path in replaced.values() for call in calls(path) if with_tree or "SHAPE" not in call})
    assert len(body) > 200
    includes = "".join(f'#include "api/compute/{name}"\n' for name in replaced)
    text = f"{includes}void kernel_main() {{\n" + "\n".join(body) + "\n}"
    assert build_compute(tmp_path, text, tt_metal.find(WHEEL) if with_tree else None).notes == ()


@pytest.mark.parametrize("chip", ["p150", "n150"])
def test_all_the_other_headers_build_together(tmp_path, chip):
    names = [name for name in headers() if name not in BROKEN and (chip == "p150" or "experimental" not in name)]
    text = "".join(f'#include "api/compute/{name}"\n' for name in names) + "void kernel_main() {}"
    assert build_compute(tmp_path, text, tt_metal.find(WHEEL), CHIPS[chip].info()).code


def test_what_is_marked_as_dropped_is_what_the_wheel_lacks():
    folders = tt_metal.find(WHEEL).include_folders("blackhole")
    for kind, table in aliases.ALIASES.items():
        for path in (path for paths in table.values() for path in paths):
            if kind == "dropped":
                assert not any((folder / path).exists() for folder in folders), path
    theirs = {found["name"] for path in headers().values() for found in FUNCTION.finditer(public_text(path))}
    ours = "".join(path.read_text() for path in (zig.API / "api/compute").glob("*.h"))
    kept, dropped = (set(re.findall(rf"XBENCH_{mark} \w+ (\w+)\(", ours)) for mark in ("API", "DROPPED"))
    assert len(dropped) > 15
    assert {name for name in kept - theirs if not name.startswith(("part", "suffix", "_"))} == set()
    assert (dropped - kept) & theirs == set()


def test_a_kernel_that_fails_only_with_the_installed_ttnns_headers_is_built_without_them(tmp_path):
    text = '#include "api/compute/compute_kernel_api.h"\nvoid kernel_main() { hardsigmoid_tile_init(); }'
    with pytest.raises(CompileError, match="hardsigmoid_tile_init"):
        build_compute(tmp_path, text, tt_metal.find(WHEEL))
    (note,) = build_compute(tmp_path, text, tt_metal.TtMetal(WHEEL.resolve(), chosen=False)).notes
    assert "k/main.cpp:2: use of undeclared identifier 'hardsigmoid_tile_init'" in note
