"""docs/kernel-api.md lists what our headers declare, and the tests run what it lists."""

import re
from pathlib import Path

import pytest

from tests import rig
from tests.emu.kernel_api.harness import KERNELS
from tests.emu.toolchain.sources import build_text
from xbench.emu.toolchain import aliases, zig
from xbench.errors import CompileError

PAGE = (Path(__file__).parents[3] / "docs/kernel-api.md").read_text()
# How the types of our headers describe themselves to Noc, and the macros behind DPRINT's.
PLUMBING = re.compile(
    r"\w+_address|src_addr|dst_addr\w*|Page|Buffer|CircularBufferView|XBENCH_\w+|DEVICE_PRINT_\w+|bool"
    "|make_tensor_accessors|note_read_write"  # called by the bindings that ttnn generates
)
FOR_COMPUTE = re.compile("compute|vector|sfp[iu]|lltt")
CALLS = {
    "mailbox_write": "ckernel::mailbox_write(0, 0);",
    "malloc": "riscv_wait((uint32_t)malloc(4));",
    "printf": 'printf("%d", 1);',
    "powf": "riscv_wait(powf(my_x[0], 1.7f));",
    "__atomic_fetch_add_4": "__atomic_fetch_add((int*)64, 1, 0);",
}


def listed(heading):
    section = PAGE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return set(re.findall(r"`(.+?)`", "\n".join(line for line in section.splitlines() if line.startswith("|"))))


def declared():
    names = set()
    for path in zig.API.rglob("*.h"):
        if not FOR_COMPUTE.search(str(path.relative_to(zig.API))) and path.name != "trap.h":
            text = path.read_text()
            if path.name != "buffer.h":  # whose members CircularBuffer and DataflowBuffer inherit
                text = re.sub(r"namespace xbench \{.*?// namespace xbench", "", text, flags=re.DOTALL)
            text = re.sub(r"^(private|protected):.*?^(public:|\};)", "", text, flags=re.DOTALL | re.MULTILINE)
            names.update(re.findall(r"XBENCH_API [^(;{]*?(\w+)\(", text), re.findall(r"#define (\w+)\(", text))
    return names


def test_every_declared_call_is_listed():
    assert {name for name in declared() - listed("Supported calls") if not PLUMBING.fullmatch(name)} == set()


def test_every_listed_call_is_in_a_kernel_that_the_tests_run():
    used = set(re.findall(r"\w+", " ".join(re.sub("//.*", "", path.read_text()) for path in KERNELS.iterdir())))
    assert len(listed("Supported calls")) > 200
    assert listed("Supported calls") - used == set()


@pytest.mark.parametrize("name", sorted(listed("Refused calls")))
def test_a_refused_call_is_named(tmp_path, name):
    if "/" in name:
        text = f'#include "{name}"\nvoid kernel_main() {{}}'
    else:
        headers = "".join(f"#include <{header}>\n" for header in ("math.h", "stdio.h", "stdlib.h", "ckernel.h"))
        text = f"{headers}void kernel_main() {{ {CALLS.get(name, f'{name}(0);')} }}"
    with pytest.raises(CompileError, match=rf"k/main.cpp:\d+: .*{name}(.|\n)*use a card, or ttsim"):
        build_text(tmp_path, text)


def test_every_include_path_works(tmp_path):
    paths = [
        path
        for header, paths in [each for table in aliases.ALIASES.values() for each in table.items()]
        if not FOR_COMPUTE.search(header)
        for path in (header, *paths)
    ]
    assert build_text(tmp_path, "".join(f'#include "{path}"\n' for path in paths) + "void kernel_main() {}").code


@pytest.mark.rig
def test_each_free_function_of_ttnn_is_supported_or_refused():
    header = next(rig.RIG.glob("lib/python3*/site-packages/ttnn/tt_metal/hw/inc/api/dataflow/dataflow_api.h"))
    text = re.sub(r"//[^\n]*|/\*.*?\*/", "", header.read_text(), flags=re.DOTALL)
    theirs = set(re.findall(r"\b(?:void|bool|T|u?int\w+_t|DataFormat)\s+(\w+)\(", text))
    assert len(theirs) > 80
    assert theirs - listed("Supported calls") - listed("Refused calls") == set()
