"""Which rows stay out of every fit. Only names and shapes decide it, never a time."""

import hashlib
from collections.abc import Mapping
from typing import Any

# Other names of one op.
_ALIASES = {
    "divide": "div",
    "multiply": "mul",
    "subtract": "sub",
    "swish": "silu",
    "sigmoid_accurate": "sigmoid",
    "std_hw": "std",
    "var_hw": "var",
    "max_bw": "maximum",
    "min_bw": "minimum",
}


def base_name(op: str) -> str:
    """An op's in-place and backward forms have its name, and so do the profiler's names for it over the versions."""
    name = op.removeprefix("ttnn.").removesuffix("_")
    name = _ALIASES.get(name, name).removesuffix("_bw")
    return name.removesuffix("Operation").removesuffix("Device").removesuffix("Op")


def is_held_out(source: str, op: str, family: str, call: Mapping[str, Any]) -> bool:
    """A third of the ops. Each shape of a model's matmuls counts as an op, with all its configs."""
    if "python" in call:
        name = base_name(op)
    elif family == "matmul":
        name = f"{source} {[each['shape'] for each in call['inputs'][:2]]}"
    else:
        name = f"{source} {base_name(op)}"
    return int(hashlib.sha256(name.encode()).hexdigest(), 16) % 3 == 0
