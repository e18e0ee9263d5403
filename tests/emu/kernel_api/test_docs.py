"""What docs/reference/kernels.md says cannot be built is refused by name."""

import re
from pathlib import Path

import pytest

from tests.emu.toolchain.sources import build_text
from xbench.errors import CompileError

PAGE = (Path(__file__).parents[3] / "docs/reference/kernels.md").read_text()
CALLS = {
    "TSLICE": ('DPRINT("{}", TSLICE(0, 0, SliceRange::h0_w0_32(), TSLICE_INPUT_CB, TSLICE_RD_PTR));', ": .*not tiles"),
    "malloc": ("riscv_wait((uint32_t)malloc(4));", ":4: 'malloc'"),
    "printf": ('printf("%d", 1);', ":4: 'printf'"),
    "powf": ("riscv_wait(powf(my_x[0], 1.7f));", ":4: 'powf'"),
    "__atomic_fetch_add_4": ("__atomic_fetch_add((int*)64, 1, 0);", ":4: '__atomic_fetch_add_4'"),
}


@pytest.mark.parametrize("name", re.findall(r"`(.+?)`", PAGE.partition("| As it builds")[2].partition("\n")[0]))
def test_a_refused_call_is_named(tmp_path, name):
    statement, expected = CALLS[name]
    headers = "".join(f"#include <{header}>\n" for header in ("math.h", "stdio.h", "stdlib.h"))
    with pytest.raises(CompileError, match=rf"k/main.cpp{expected}(.|\n)*use a card, or ttsim"):
        build_text(tmp_path, f"{headers}void kernel_main() {{ {statement} }}")
