"""The file's columns, and how a Signature is spelt in them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import count
from posixpath import basename

from xbench.analysis.signatures import Signature, Tensor
from xbench.hardware.dtypes import FULL_TILE
from xbench.hardware.tensors import round_up

OP, TYPE, CALL, DEVICE = "OP CODE", "OP TYPE", "GLOBAL CALL COUNT", "DEVICE ID"
ARCH, GRID, CORES = "DEVICE ARCH", "AVAILABLE WORKER CORE COUNT", "CORE COUNT"
ATTRIBUTES, FIDELITY = "ATTRIBUTES", "MATH FIDELITY"
DURATION, GAP, STARTED = "DEVICE KERNEL DURATION [ns]", "OP TO OP LATENCY [ns]", "HOST START TS"
TRACE, REPLAY = "METAL TRACE ID", "METAL TRACE REPLAY SESSION ID"
SOURCES = "COMPUTE KERNEL SOURCE", "DATA MOVEMENT KERNEL SOURCE"
BUILDS = "COMPUTE KERNEL HASH", "DATA MOVEMENT KERNEL HASH"
ON_DEVICE, SIGNPOST = "tt_dnn_device", "signpost"
# Only xbench writes these. A modelled time is marked in its op's name too, which other tools show.
TIMING, MODEL, CHIP = "XBENCH TIMING", "XBENCH MODEL", "XBENCH CHIP"
MODELLED_MARK = "modelled:"

_AXES, _PADDED = "WZYX", "_PAD[LOGICAL]"
_TENSOR = re.compile(r"(IN|OUT)PUT_\d")


@cache
def describes_program(column: str) -> bool:
    return column in (ATTRIBUTES, FIDELITY, *SOURCES, *BUILDS) or bool(_TENSOR.match(column))


def read_signature_from(cells: Mapping[str, str], cores: int | None) -> Signature:
    compute, movement = (sorted(set(map(basename, re.findall(r"'(.*?)'", cells.get(name, ""))))) for name in SOURCES)
    inputs, outputs = (list(_tensors(cells, side)) for side in ("INPUT", "OUTPUT"))
    return Signature(inputs, outputs, compute, movement, cores, cells.get(FIDELITY, ""), cells.get(ATTRIBUTES, ""))


def _tensors(cells: Mapping[str, str], side: str) -> Iterator[Tensor]:
    for prefix in (f"{side}_{number}_" for number in count()):
        if not any(name.startswith(prefix) for name in cells):
            return
        # Newer versions write 32[3], with the size before padding in brackets.
        sizes = [cells.get(prefix + axis + _PADDED) or cells.get(prefix + axis, "") for axis in _AXES]
        if shape := [_size(size) for size in sizes if size]:
            dtype, layout, memory = (cells.get(prefix + name, "") for name in ("DATATYPE", "LAYOUT", "MEMORY"))
            yield shape, f"{dtype} {layout} {re.sub(r'^DEV_[0-9]+_', '', memory).replace('_', ' ', 1)}".lower()


def _size(cell: str) -> int:
    return int(re.sub(r"\D", "", re.sub(r"[.,]0{1,2}$", "", cell.rpartition("[")[2])) or 0)


def cells_of(signature: Signature) -> dict[str, object]:
    cells: dict[str, object] = {ATTRIBUTES: signature.attributes, FIDELITY: signature.fidelity, CORES: signature.cores}
    for side, tensors in (("INPUT", signature.inputs), ("OUTPUT", signature.outputs)):
        for number, tensor in enumerate(tensors):
            cells |= {f"{side}_{number}_{name}": cell for name, cell in _tensor_cells(*tensor).items()}
    lists = (signature.compute, signature.movement)
    return cells | {name: f"[{'; '.join(map(repr, files))}]" for name, files in zip(SOURCES, lists, strict=True)}


def tensor_columns(side: str, number: int) -> list[str]:
    return [f"{side}_{number}_{name}" for name in _tensor_cells([1], "")]


def _tensor_cells(shape: Sequence[int], form: str) -> dict[str, str]:
    dtype, layout, memory = (*form.upper().split(" ", 2), "", "")[:3]
    sizes = [1] * (len(_AXES) - len(shape)) + list(shape)
    while len(sizes) > len(_AXES):
        sizes[:2] = [sizes[0] * sizes[1]]
    units = (1, 1, *(FULL_TILE.shape if layout == "TILE" else (1, 1)))
    padded = {
        axis + _PADDED: f"{round_up(size, unit)}[{size}]" for axis, size, unit in zip(_AXES, sizes, units, strict=True)
    }
    return padded | {"LAYOUT": layout, "DATATYPE": dtype, "MEMORY": f"DEV_0_{memory.replace(' ', '_')}"}
