"""From an entry of `tensors` to a TensorSpec, and what formulas know of it before it is allocated."""

from collections.abc import Callable
from functools import partial
from typing import Any

from xbench.errors import Invalid
from xbench.experiment.schema import values
from xbench.experiment.schema.cores import Grid
from xbench.experiment.scope import Scope
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.tensors import Core, Sharding, TensorSpec

ATTRIBUTES = "shape, pages, page_bytes, address, accessor, initial and data"


class PlannedTensor:
    def __init__(self, name: str, spec_of: Callable[[str], TensorSpec]) -> None:
        self._name, self._spec_of = name, spec_of

    @property
    def shape(self) -> tuple[int, ...]:
        return self._spec_of(self._name).shape

    @property
    def pages(self) -> int:
        return self._spec_of(self._name).pages

    @property
    def page_bytes(self) -> int:
        return self._spec_of(self._name).page_bytes

    def __getattr__(self, attribute: str) -> Any:
        if attribute in ("address", "accessor", "initial", "data"):
            raise AttributeError(f"{self._name}.{attribute} is not known yet when sizes and cores are planned")
        raise AttributeError(f"a tensor has {ATTRIBUTES}, not {attribute}")


def read_tensor(
    name: str, scope: Scope, cores: Callable[[Any, str], tuple[Core, ...]], device: DeviceInfo
) -> TensorSpec:
    tensor, where, read = scope.definition.sections.tensors[name], f"tensors.{name}", scope.read
    memory = read(tensor.memory or ("l1" if tensor.shard else "dram"), f"{where}.memory", values.memory)
    sharding = None
    if shard := tensor.shard:
        if memory == "l1":
            holders = cores(shard.cores, f"{where}.shard.cores")
        else:
            holders = read(shard.cores, f"{where}.shard.cores", partial(_dram_banks, device))
        sharding = Sharding(
            read(shard.strategy, f"{where}.shard.strategy", values.strategy),
            read(shard.shape, f"{where}.shard.shape", values.pair),
            holders,
            read(shard.orientation, f"{where}.shard.orientation", values.orientation),
        )
    return TensorSpec(
        name,
        read(tensor.shape, f"{where}.shape", values.integers),
        read(tensor.dtype, f"{where}.dtype", values.dtype),
        read(tensor.layout, f"{where}.layout", values.layout),
        memory,
        sharding,
        read(tensor.tile, f"{where}.tile", values.tile),
    )


def _dram_banks(device: DeviceInfo, value: Any) -> tuple[Core, ...]:
    """ttnn names the banks as one row of cores."""
    banks = Grid(device.dram_banks, device.dram_banks)
    try:
        return banks.cores if value is None else banks.select(value)
    except Invalid:
        raise Invalid(f"{value} is not among the DRAM banks, 0 to {device.dram_banks - 1}") from None
