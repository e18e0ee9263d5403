"""One point's tensors on a ttnn device."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import ttnn

from xbench.devices.ttnn import abilities
from xbench.devices.ttnn.descriptors import shard_grid
from xbench.devices.ttnn.failures import ending_the_point
from xbench.errors import Invalid, suggest
from xbench.hardware.arrays import numpy_dtype
from xbench.hardware.device_info import DeviceInfo, Placement
from xbench.hardware.dtypes import DTYPES
from xbench.hardware.tensors import TensorSpec, ceil_div, round_up


class TtnnMemory:
    def __init__(self, device: ttnn.MeshDevice, info: DeviceInfo) -> None:
        self._device = device
        self._info = info
        self.specs: dict[str, TensorSpec] = {}
        self.placements: dict[str, Placement] = {}
        self.tensors: dict[str, ttnn.Tensor] = {}
        self._written: dict[str, tuple[np.ndarray, ttnn.Tensor]] = {}

    def allocate(self, specs: Sequence[TensorSpec]) -> None:
        for spec in specs:
            with ending_the_point(f"allocate tensor '{spec.name}'"):
                tensor = self.tensors[spec.name] = self._new_tensor(spec, _carrier(spec))
                self.specs[spec.name] = spec
                arch = self._info.arch
                page_bytes = round_up(
                    spec.page_bytes, arch.dram_alignment if spec.memory == "dram" else arch.l1_alignment
                )
                bank_bytes = self._pages_per_bank(spec) * page_bytes
                self.placements[spec.name] = Placement(
                    address=tensor.buffer_address(),
                    accessor=tuple(ttnn.TensorAccessorArgs(tensor).get_compile_time_args()),
                    bank_bytes=round_up(bank_bytes, arch.dram_alignment),
                )

    def free(self) -> None:
        for tensor in self.tensors.values():
            tensor.deallocate(True)
        self.tensors.clear()

    def write(self, name: str, values: np.ndarray) -> None:
        with ending_the_point(f"write tensor '{name}'"):
            # Timing writes the same frozen values before each launch, and laying them out is the slow part.
            if values.flags.writeable or self._written.get(name, (None,))[0] is not values:
                self._written[name] = values, _on_the_host(self.specs[name], values)
            ttnn.copy_host_to_device_tensor(self._written[name][1], self.tensors[name])
            ttnn.synchronize_device(self._device)

    def read(self, name: str) -> np.ndarray:
        spec = self.specs[name]
        with ending_the_point(f"read tensor '{name}'"):
            return values_of(self.tensors[name]).view(numpy_dtype(spec.dtype)).reshape(spec.shape)

    @contextmanager
    def in_true_dtypes(self) -> Iterator[Mapping[str, ttnn.Tensor]]:
        """The same bytes, for stock ops. Allocating clears nothing, and the same order gives the same places."""
        self._allocate_again(lambda spec: abilities.data_type(spec.dtype))
        try:
            yield dict(self.tensors)
        finally:
            self._allocate_again(_carrier)

    def take_results(self, op: str, returned: object) -> dict[str, np.ndarray]:
        """The values of the new tensors that an op returned."""
        if returned is None:
            return {}
        if not isinstance(returned, Mapping) or not all(isinstance(each, ttnn.Tensor) for each in returned.values()):
            raise Invalid(f"op '{op}' must return nothing, or ttnn tensors by name, as in {{'out': result}}")
        results = {}
        for name, tensor in returned.items():
            if name not in self.specs:
                raise Invalid(f"op '{op}' returned '{name}', which is no tensor.{suggest(str(name), self.specs)}")
            if tuple(tensor.shape) != (shape := self.specs[name].shape):
                raise Invalid(f"op '{op}' returned '{name}' with shape {list(tensor.shape)}, not {list(shape)}")
            results[name] = values_of(tensor).reshape(shape)
        return results

    def _allocate_again(self, dtype_of: Callable[[TensorSpec], ttnn.DataType]) -> None:
        self._device.clear_program_cache()
        self.free()
        for name, spec in self.specs.items():
            self.tensors[name] = self._new_tensor(spec, dtype_of(spec))
            if self.tensors[name].buffer_address() != self.placements[name].address:
                raise Invalid(f"tensor '{name}' has lost its place. Does an op keep a device tensor from call to call?")

    def _new_tensor(self, spec: TensorSpec, dtype: ttnn.DataType) -> ttnn.Tensor:
        config = _memory_config(spec)
        layout = ttnn.TensorSpec(
            ttnn.Shape(spec.shape),
            dtype,
            _layout(spec),
            config.memory_layout,
            config.shard_spec,
            config.buffer_type,
            _tile(spec),
        )
        return ttnn.allocate_tensor_on_device(layout, self._device)

    def _pages_per_bank(self, spec: TensorSpec) -> int:
        if spec.sharding:
            down, across = map(ceil_div, spec.sharding.shape, spec.page_shape)
            return down * across
        banks = self._info.dram_banks if spec.memory == "dram" else self._info.cols * self._info.rows
        return ceil_div(spec.pages, banks)


def _on_the_host(spec: TensorSpec, values: np.ndarray) -> ttnn.Tensor:
    carried = np.array(values, numpy_dtype(spec.dtype), order="C")  # ttnn wants an array that it may write to
    if not DTYPES[spec.dtype].is_block:
        carried = carried.view(_unsigned(spec))
    # Only rows are cut into pages by their shards. Told of shards, ttnn fails to convert to a block format.
    config = _memory_config(spec) if spec.layout == "row_major" else None
    return ttnn.Tensor(carried, _carrier(spec), layout=_layout(spec), mem_config=config, tile=_tile(spec))


def values_of(tensor: ttnn.Tensor) -> np.ndarray:
    host = tensor.cpu() if tensor.device() else tensor
    if host.dtype in (ttnn.bfloat16, ttnn.bfloat8_b, ttnn.bfloat4_b):  # which numpy lacks
        host = ttnn.to_dtype(host, ttnn.float32)
    return np.array(host.to_numpy())


def _unsigned(spec: TensorSpec) -> str:
    return f"uint{DTYPES[spec.dtype].bits}"


def _carrier(spec: TensorSpec) -> ttnn.DataType:
    """Values travel as unsigned integers of their size, which are laid out the same: conversion would alter NaNs."""
    return getattr(ttnn, spec.dtype if DTYPES[spec.dtype].is_block else _unsigned(spec))


def _layout(spec: TensorSpec) -> ttnn.Layout:
    return ttnn.TILE_LAYOUT if spec.layout == "tile" else ttnn.ROW_MAJOR_LAYOUT


def _tile(spec: TensorSpec) -> ttnn.Tile | None:
    return ttnn.Tile(spec.tile.shape, spec.tile.transpose) if spec.layout == "tile" else None


def _memory_config(spec: TensorSpec) -> ttnn.MemoryConfig:
    if not (sharding := spec.sharding):
        return ttnn.DRAM_MEMORY_CONFIG if spec.memory == "dram" else ttnn.L1_MEMORY_CONFIG
    orientation = getattr(ttnn.ShardOrientation, sharding.orientation.upper())
    return ttnn.MemoryConfig(
        getattr(ttnn.TensorMemoryLayout, f"{sharding.strategy.upper()}_SHARDED"),
        getattr(ttnn.BufferType, spec.memory.upper()),
        ttnn.ShardSpec(shard_grid(sharding), list(sharding.shape), orientation),
    )
