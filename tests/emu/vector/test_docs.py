"""What docs/vector.md shows and lists does work."""

import re
from pathlib import Path

import numpy as np

from tests.emu.vector.bench import Bench, Case, excess
from xbench.emu.toolchain import zig

PAGE = (Path(__file__).parents[3] / "docs/vector.md").read_text()


def test_the_example(emulators, tmp_path):
    function, _, calls = re.search(r"```cpp\n(.*?)```", PAGE, re.DOTALL)[1].partition("#endif")
    case = Case(calls, lambda x: np.where(x > 0, x * x, x))
    bench = Bench(emulators(), tmp_path, "bfloat16", {"example": calls}, function + "#endif")
    assert excess(bench, "example", case, "bfloat16") <= 1


def test_the_functions_listed_as_built_in_are(emulators, tmp_path):
    rows = re.findall(r"^\|.*\|(.*)\|$", PAGE.partition("## Built-in")[2].partition("\n## ")[0], re.MULTILINE)
    listed = re.findall(r"`(\w+)`", "".join(rows))
    names = {name.replace("OP", op) for name in listed for op in ("eq", "ne", "lt", "le", "gt", "ge")}
    assert len(names) > 70
    lacking = (zig.API / "xbench/vector/lacking.h").read_text()
    assert [name for name in names if f"BOTH({name})" in lacking or f"LACKS({name}_tile)" in lacking] == []
    declared = "".join(f"using ckernel::{name}_tile;" for name in sorted(names))
    assert Bench(emulators(), tmp_path, "bfloat16", {"names": declared}).cycles("names") > 0
