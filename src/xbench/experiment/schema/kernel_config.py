"""Reads a kernel's `config`: which processor runs it, and how."""

from collections.abc import Sequence
from typing import Any

from xbench.errors import suggest
from xbench.experiment.schema import values
from xbench.hardware.program import READER, WRITER, CircularBuffer, Compute, DataMovement

_NAMED: dict[str, DataMovement | Compute] = {"reader": READER, "writer": WRITER, "compute": Compute()}
_read_name = values.one_of(_NAMED)
_read_unpack_mode = values.one_of(["Default", "UnpackToDestFp32"])


def _noc(value: Any) -> int:
    if values.integer(value) not in (0, 1):
        raise values.refused(value, "0 or 1")
    return values.integer(value)


def _unpacked_to_dest(value: Any) -> list[int | str]:
    """The CBs, by name or index, that a list names or that a mapping gives ttnn's mode UnpackToDestFp32."""
    value = values.plain(value)
    if isinstance(value, dict):
        value = [cb for cb, mode in value.items() if _read_unpack_mode(mode) != "Default"]
    return list(values.listed(lambda cb: cb if isinstance(cb, str) else values.natural(cb))(value))


MOVER_KEYS = {
    "processor": values.one_of(["brisc", "ncrisc"]),
    "noc": _noc,
    "noc_mode": values.one_of(["dedicated", "dynamic"]),
}
COMPUTE_KEYS = {
    "fidelity": values.one_of(["LoFi", "HiFi2", "HiFi3", "HiFi4"]),
    **dict.fromkeys(
        ("fp32_accumulation", "full_sync", "approximate", "bfp8_pack_precise", "enable_trisc2_rvv"), values.truth
    ),
    "unpack_to_dest_mode": _unpacked_to_dest,
}


def kernel_config(value: Any, cbs: Sequence[CircularBuffer] | None = None) -> DataMovement | Compute:
    """Without `cbs`, only the form is checked."""
    if not isinstance(value, dict):
        return _NAMED[_read_name(value)]
    given = values.keys(value, MOVER_KEYS | COMPUTE_KEYS)
    if {"processor", "noc"} <= given.keys() <= MOVER_KEYS.keys():
        return DataMovement(**given)
    if given.keys() <= COMPUTE_KEYS.keys():
        named = given.pop("unpack_to_dest_mode", ())
        return Compute(**given, unpack_to_dest=() if cbs is None else _indices(named, cbs))
    raise ValueError(f"needs either both processor and noc, or only a compute kernel's {', '.join(COMPUTE_KEYS)}.")


def _indices(named: Sequence[int | str], cbs: Sequence[CircularBuffer]) -> tuple[int, ...]:
    index_of = {key: cb.index for cb in cbs for key in (cb.name, cb.index)}
    for key in named:
        if key not in index_of:
            hint = suggest(str(key), [cb.name for cb in cbs])
            raise ValueError(f"unpack_to_dest_mode names CB {key!r}, which the program lacks.{hint}")
    return tuple(sorted({index_of[key] for key in named}))
