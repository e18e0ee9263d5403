"""What docs/reference/kernels.md shows does work."""

import re
from pathlib import Path

import numpy as np

from tests.emu.vector.bench import Bench, Case, excess

PAGE = (Path(__file__).parents[3] / "docs/reference/kernels.md").read_text()


def test_the_example(emulators, tmp_path):
    function, _, calls = re.search(r"```cpp\n(.*?)```", PAGE, re.DOTALL)[1].partition("#endif")
    case = Case(calls, lambda x: np.where(x > 0, x * x, x))
    bench = Bench(emulators(), tmp_path, "bfloat16", {"example": calls}, function + "#endif")
    assert excess(bench, "example", case, "bfloat16") <= 1
