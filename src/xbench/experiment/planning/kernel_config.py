"""Reads a kernel's `config`: which processor runs it, and how."""

from typing import Any

from xbench.experiment import values
from xbench.hardware.program import READER, WRITER, Compute, DataMovement

_NAMED: dict[str, DataMovement | Compute] = {"reader": READER, "writer": WRITER, "compute": Compute()}


def _noc(value: Any) -> int:
    if values.integer(value) not in (0, 1):
        raise values.refused(value, "0 or 1")
    return values.integer(value)


_MOVER_KEYS = {"processor": values.one_of(["brisc", "ncrisc"]), "noc": _noc}
_COMPUTE_KEYS = {
    "fidelity": values.one_of(["LoFi", "HiFi2", "HiFi3", "HiFi4"]),
    **dict.fromkeys(("fp32_accumulation", "full_sync", "approximate"), values.truth),
}
_read_name = values.one_of(_NAMED)


def kernel_config(value: Any) -> DataMovement | Compute:
    if not isinstance(value, dict):
        return _NAMED[_read_name(value)]
    given = values.keys(value, _MOVER_KEYS | _COMPUTE_KEYS)
    if given.keys() == _MOVER_KEYS.keys():
        return DataMovement(**given)
    if given.keys() <= _COMPUTE_KEYS.keys():
        return Compute(**given)
    raise ValueError(f"needs either both processor and noc, or only a compute kernel's {', '.join(_COMPUTE_KEYS)}.")
