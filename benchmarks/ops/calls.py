"""From a row to a call of ttnn."""

from collections.abc import Callable
from typing import Any

import ttnn

from benchmarks.ops.rows import Row
from benchmarks.ops.tensors import tensor_of


def prepared(row: Row, device: Any) -> Callable[[], Any]:
    """Puts the inputs on the device. What it returns launches the row's programs, and keeps the inputs alive."""
    if not row.is_direct:
        raise NotImplementedError(f"{row.op} has no translation")
    inputs = [tensor_of(each, seed, device) for seed, each in enumerate(row.call["inputs"])]
    return lambda: eval(row.call["python"], {"ttnn": ttnn, **{f"x{n}": each for n, each in enumerate(inputs)}})
