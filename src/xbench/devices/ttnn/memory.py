"""One point's tensors on a ttnn device."""

from collections.abc import Mapping, Sequence

import numpy as np
import ttnn

from xbench.devices.ttnn.descriptors import shard_grid
from xbench.devices.ttnn.failures import ending_the_point
from xbench.hardware.arrays import numpy_dtype
from xbench.hardware.device_info import DRAM_ALIGNMENT, DeviceInfo, Placement
from xbench.hardware.tensors import VALUE_BYTES, TensorSpec, ceil_div, round_up


class TtnnMemory:
    def __init__(self, device: ttnn.MeshDevice, info: DeviceInfo) -> None:
        self._device = device
        self._info = info
        self._specs: dict[str, TensorSpec] = {}
        self._placements: dict[str, Placement] = {}
        self.tensors: dict[str, ttnn.Tensor] = {}

    @property
    def placements(self) -> Mapping[str, Placement]:
        return self._placements

    def allocate(self, specs: Sequence[TensorSpec]) -> None:
        for spec in specs:
            with ending_the_point(f"allocate tensor '{spec.name}'"):
                tensor = ttnn.allocate_tensor_on_device(
                    ttnn.Shape(spec.shape), _carrier(spec), _layout(spec), self._device, _memory_config(spec)
                )
                self.tensors[spec.name] = tensor
                self._specs[spec.name] = spec
                self._placements[spec.name] = Placement(
                    address=tensor.buffer_address(),
                    accessor=tuple(ttnn.TensorAccessorArgs(tensor).get_compile_time_args()),
                    bank_bytes=round_up(self._pages_per_bank(spec) * tensor.buffer_aligned_page_size(), DRAM_ALIGNMENT),
                )

    def free(self) -> None:
        for tensor in self.tensors.values():
            tensor.deallocate(True)
        self.tensors.clear()

    def write(self, name: str, values: np.ndarray) -> None:
        spec = self._specs[name]
        carried = np.array(values, numpy_dtype(spec.dtype), order="C")  # ttnn wants an array that it may write to
        if spec.dtype != "bfloat8_b":
            carried = carried.view(_unsigned(spec))
        with ending_the_point(f"write tensor '{name}'"):
            # Only rows are cut into pages by their shards. Told of shards, ttnn fails to convert to bfloat8_b.
            config = _memory_config(spec) if spec.layout == "row_major" else None
            host = ttnn.Tensor(carried, _carrier(spec), layout=_layout(spec), mem_config=config)
            ttnn.copy_host_to_device_tensor(host, self.tensors[name])
            ttnn.synchronize_device(self._device)

    def read(self, name: str) -> np.ndarray:
        spec = self._specs[name]
        with ending_the_point(f"read tensor '{name}'"):
            host = self.tensors[name].cpu()
            if spec.dtype == "bfloat8_b":
                host = ttnn.to_dtype(host, ttnn.float32)
            return np.array(host.to_numpy()).view(numpy_dtype(spec.dtype)).reshape(spec.shape)

    def lowest_l1_address(self) -> int:
        """Where the room for CBs ends."""
        in_l1 = [self._placements[name].address for name, spec in self._specs.items() if spec.memory == "l1"]
        return min(in_l1, default=self._info.l1_bytes - self._info.l1_small_bytes)

    def _pages_per_bank(self, spec: TensorSpec) -> int:
        if spec.sharding:
            down, across = map(ceil_div, spec.sharding.shape, spec.page_shape)
            return down * across
        banks = self._info.dram_banks if spec.memory == "dram" else self._info.cols * self._info.rows
        return ceil_div(spec.pages, banks)


def _unsigned(spec: TensorSpec) -> str:
    return f"uint{8 * VALUE_BYTES[spec.dtype]}"


def _carrier(spec: TensorSpec) -> ttnn.DataType:
    """Values travel as unsigned integers of their size, which are laid out the same: conversion would alter NaNs."""
    return ttnn.bfloat8_b if spec.dtype == "bfloat8_b" else getattr(ttnn, _unsigned(spec))


def _layout(spec: TensorSpec) -> ttnn.Layout:
    return ttnn.TILE_LAYOUT if spec.layout == "tile" else ttnn.ROW_MAJOR_LAYOUT


def _memory_config(spec: TensorSpec) -> ttnn.MemoryConfig:
    if not (sharding := spec.sharding):
        return ttnn.DRAM_MEMORY_CONFIG if spec.memory == "dram" else ttnn.L1_MEMORY_CONFIG
    orientation = getattr(ttnn.ShardOrientation, sharding.orientation.upper())
    return ttnn.MemoryConfig(
        getattr(ttnn.TensorMemoryLayout, f"{sharding.strategy.upper()}_SHARDED"),
        ttnn.BufferType.L1,
        ttnn.ShardSpec(shard_grid(sharding), list(sharding.shape), orientation),
    )
