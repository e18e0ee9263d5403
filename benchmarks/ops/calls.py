"""From a row to a call of ttnn, and how the program that it launches differs from the card's."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import ttnn

from benchmarks.ops.holdout import base_name
from benchmarks.ops.rows import Row
from benchmarks.ops.tensors import tensor_of
from benchmarks.ops.translations import TRANSLATIONS, Profiled
from benchmarks.ops.work import TILE
from xbench.hardware.program import Compute, Program
from xbench.hardware.tensors import round_up
from xbench.scripts.real.tensors import on_device

_LED_BY_VALUES = ("GridSample",)


def prepared(row: Row, device: Any) -> Callable[[], Any]:
    """Puts the inputs on the device. What it returns launches the row's programs, and keeps the inputs alive."""
    if row.is_direct:
        inputs = {f"x{n}": tensor_of(each, n, device) for n, each in enumerate(row.call["inputs"])}
        return lambda: eval(row.call["python"], {"ttnn": ttnn, **inputs})
    if (translate := TRANSLATIONS.get(base_name(row.op))) is None:
        raise NotImplementedError(f"{row.op} has no translation")
    return translate(Profiled(row.call, device))


def differences(row: Row, programs: list[Program], returned: Any) -> Iterator[str]:
    """In all that the table says of the card's program. It says nothing of a direct row's."""
    if row.is_direct:
        return
    if row.is_shrunk:
        yield "it is shrunk"
        return
    names = [sorted({kernel.source.name for kernel in each.kernels}) for each in programs]
    if len(programs) > 1:
        yield f"ttnn launches {len(programs)} programs: {names}"
        return
    kernels, wanted = programs[0].kernels, set(row.call.get("kernels", names[0]))
    if wanted != set(names[0]):
        yield f"kernels {sorted(set(names[0]) - wanted)}, for the card's {sorted(wanted - set(names[0]))}"
    if row.cores not in (None, cores := len({core for kernel in kernels for core in kernel.cores})):
        yield f"{cores} cores, for the card's {row.cores}"
    fidelities = {kernel.config.fidelity for kernel in kernels if isinstance(kernel.config, Compute)}
    if (fidelity := row.call.get("fidelity")) and fidelities - {fidelity}:
        yield f"{sorted(fidelities)}, for the card's {fidelity}"
    ours, theirs = [_of_tensor(each) for each in on_device(returned)], list(map(_of_described, row.call["outputs"]))
    if ours != theirs:
        yield f"outputs {ours}, for the card's {theirs}"
    if base_name(row.op) in _LED_BY_VALUES:
        yield "what it reads depends on values that the table lacks"


def _of_tensor(tensor: Any) -> str:
    config = tensor.memory_config()
    memory = f"{config.buffer_type.name}_{config.memory_layout.name}"
    return f"{math.prod(tensor.padded_shape)} {tensor.dtype.name} {tensor.layout.name} {memory}"


def _of_described(described: Mapping[str, Any]) -> str:
    *outer, height, width = described.get("padded", described["shape"])
    unit = TILE if described["layout"] == "TILE" else 1
    values = math.prod(outer) * round_up(height, unit) * round_up(width, unit)
    return f"{values} {described['dtype']} {described['layout']} {described['memory']}"
