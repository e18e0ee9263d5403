"""A tensor, on the host or on the device."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from xbench.hardware.arrays import as_numpy, cropped, is_float, numpy_dtype, round_to_blocks
from xbench.hardware.banks import spread
from xbench.hardware.dtypes import DTYPES
from xbench.scripts.lookalike.binding import Explained, Lacking, Refusal, refusing
from xbench.scripts.lookalike.device import Buffer, MeshDevice
from xbench.scripts.lookalike.enums import DataType, Layout, StorageType
from xbench.scripts.lookalike.specs import (
    MemoryConfig,
    Shape,
    TensorSpec,
    Tile,
    dtype_name,
    element_size,
    padded_shape,
    spec_of,
    to_hardware,
)
from xbench.scripts.reading import Region

# The dtypes that ttnn chooses for arrays whose own it does not have.
_NEAREST = {"int64": "uint32", "int16": "uint16", "bool": "uint8", "float16": "bfloat16", "float64": "float32"}


class Stored(NamedTuple):
    """Where a device tensor's values are. Unlike the tensor, it does not keep that memory allocated."""

    device: MeshDevice
    region: Region
    shape: Shape

    def values(self) -> np.ndarray:
        return cropped(self.device.read(self.region), tuple(self.shape))


class Tensor(Explained):
    spec: TensorSpec
    _buffer: Buffer | None = None
    _padded: np.ndarray  # a host tensor's values

    def __init__(self, *args: Any, **keywords: Any) -> None:
        first = args[0] if args else keywords.get("data")
        made = first if isinstance(first, Tensor) else None
        if made is None:
            made = (_from_list if isinstance(first, list | tuple) else from_array)(*args, **keywords)
        self._take(made.spec, made._padded if made._buffer is None else made._buffer)

    @classmethod
    def of(cls, spec: TensorSpec, storage: Buffer | np.ndarray) -> Tensor:
        tensor = object.__new__(cls)
        tensor._take(spec, storage)
        return tensor

    def _take(self, spec: TensorSpec, storage: Buffer | np.ndarray) -> None:
        self.spec, self.shape, self.dtype, self.layout, self.tile = spec, spec.shape, spec.dtype, spec.layout, spec.tile
        self.padded_shape = Shape(padded_shape(spec))
        if isinstance(storage, Buffer):
            self._buffer = storage
            storage.holders += 1
        else:
            self._padded = storage

    def __del__(self) -> None:
        if self._buffer:
            self._buffer.holders -= 1

    def stored(self) -> Stored:
        if self._buffer is None:
            raise Refusal("The tensor must be on the device, and this one is on the host")
        if not self._buffer.is_allocated:
            raise Refusal(f"Tensor is not allocated: '{self._buffer.region.spec.name}' has been freed")
        return Stored(self._buffer.device, self._buffer.region, self.shape)

    def padded_values(self) -> np.ndarray:
        if self._buffer is None:
            return self._padded
        device, region, _ = self.stored()
        device.refuse_in_capture("Reads are")
        return device.read(region).reshape(tuple(self.padded_shape))

    def values(self) -> np.ndarray:
        return cropped(self.padded_values(), tuple(self.shape))

    def viewed_as(self, spec: TensorSpec) -> Tensor:
        """Another shape for the same pages."""
        return Tensor.of(spec, self._buffer or self._padded.reshape(padded_shape(spec)))

    # The rest is ttnn's. stock_ops.py adds the operators.

    def memory_config(self) -> MemoryConfig:
        return self.spec.memory_config

    def device(self) -> MeshDevice | None:
        return self._buffer.device if self._buffer else None

    def storage_type(self) -> StorageType:
        return StorageType.DEVICE if self._buffer else StorageType.HOST

    def is_allocated(self) -> bool:
        return self._buffer is None or self._buffer.is_allocated

    def is_sharded(self) -> bool:
        return self.memory_config().is_sharded()

    def get_layout(self) -> Layout:
        return self.layout

    def get_dtype(self) -> DataType:
        return self.dtype

    def get_tile(self) -> Tile:
        return self.tile

    def volume(self) -> int:
        return math.prod(self.padded_shape)

    def logical_volume(self) -> int:
        return math.prod(self.shape)

    def element_size(self) -> int:
        return 1 if DTYPES[dtype_name(self.dtype)].is_block else element_size(self.dtype)

    def buffer_address(self) -> int:
        return self.stored().region.placement.address

    def buffer_page_size(self) -> int:
        return self.stored().region.spec.page_bytes

    def buffer_num_pages(self) -> int:
        return self.stored().region.spec.pages

    def buffer_aligned_page_size(self) -> int:
        device, region, _ = self.stored()
        return spread(region.spec, device.info).stride

    def deallocate(self, force: bool = False) -> None:
        if self._buffer and (force or self._buffer.holders == 1):
            self._buffer.free()

    def cpu(self, blocking: bool = True, cq_id: int | None = None) -> Tensor:
        return Tensor.of(self.spec, self.padded_values())

    def to(self, device: Any = None, mem_config: MemoryConfig | None = None, cq_id: int | None = None) -> Tensor:
        """To a device, or to a layout."""
        if isinstance(device, Layout):
            return from_array(self.values(), self.dtype, self.device(), device, self.memory_config())
        if self._buffer:
            return self
        spec = spec_of(self.shape, self.dtype, self.layout, mem_config or self.memory_config(), self.tile)
        device.refuse_in_capture("Writes are")
        buffer = device.allocate(spec)
        device.write(buffer.region, self._padded)
        return Tensor.of(spec, buffer)

    def to_numpy(self, mesh_composer: Any = None) -> np.ndarray:
        return self.values().copy()

    def to_list(self) -> Any:
        values = self.values()
        return (values.astype(np.float32) if is_float(values.dtype) else values).tolist()

    def item(self) -> Any:
        if self.logical_volume() != 1:
            raise Refusal(f"item() needs a tensor of one value, and this has {self.logical_volume()}")
        return np.array(self.to_list()).item()

    def to_torch(self, mesh_composer: Any = None) -> Any:
        return _as_torch(self.values())

    def to_torch_with_padded_shape(self) -> Any:
        return _as_torch(self.padded_values())

    def __repr__(self) -> str:
        shown = "<buffer is not allocated>"
        if self.is_allocated():
            values = self.values()
            shown = np.array2string(values.astype(np.float32) if is_float(values.dtype) else values, separator=", ")
        return f"ttnn.Tensor({shown}, shape={self.shape}, dtype=DataType::{self.dtype.name}, layout={self.layout})"


def from_array(
    tensor: Any,
    data_type: DataType | None = None,
    device: MeshDevice | None = None,
    layout: Layout | None = None,
    mem_config: MemoryConfig | None = None,
    tile: Tile | None = None,
    cq_id: int | None = None,
    pad_value: float | None = None,
    mesh_mapper: Any = None,
    preserve_nan_values: bool = False,
    col_tilize: bool = False,
    enable_bfloat_opt: bool = False,
) -> Tensor:
    if col_tilize:
        raise Lacking("col_tilize")
    values = as_numpy(tensor)
    dtype = data_type or DataType[_NEAREST.get(values.dtype.name, values.dtype.name).upper()]
    layout = layout or (Layout.TILE if DTYPES[dtype_name(dtype)].is_block else Layout.ROW_MAJOR)
    spec = spec_of(values.shape, dtype, layout, mem_config, tile)
    host = Tensor.of(spec, padded(values, spec, pad_value or 0))
    return host if device is None else host.to(device)


def _from_list(
    data: Sequence[float], shape: Sequence[int], data_type: DataType, layout: Layout, *args: Any, **keywords: Any
) -> Tensor:
    for value in args:
        names = {MeshDevice: "device", MemoryConfig: "memory_config", Tile: "tile", type(None): "device"}
        keywords.setdefault(names.get(type(value), "pad_value"), value)
    if len(data) != math.prod(shape):
        raise Refusal(f"{len(data)} values cannot fill a tensor of shape {list(shape)}")
    config = keywords.pop("memory_config", None)
    return from_array(np.reshape(data, tuple(shape)), data_type, layout=layout, mem_config=config, **keywords)


def padded(values: np.ndarray, spec: TensorSpec, pad_value: float = 0) -> np.ndarray:
    """A copy as the tensor holds it: rounded to its dtype, and filled up to whole tiles."""
    name, shape = dtype_name(spec.dtype), padded_shape(spec)
    target = numpy_dtype(name)
    whole = np.full(shape, pad_value).astype(target) if pad_value else np.zeros(shape, target)
    with np.errstate(all="ignore"):
        if values.dtype != target:
            values = values.astype(np.float32 if is_float(target) else np.int64)
        whole[_corner(shape, spec.shape)] = values
    if not DTYPES[name].is_block:
        return whole
    with refusing():
        return round_to_blocks(whole, name, to_hardware(spec, "on the host").tile)


def _corner(padded_sides: Sequence[int], shape: Shape) -> tuple[slice, ...]:
    return tuple(map(slice, shape.to_rank(len(padded_sides))))


def _as_torch(values: np.ndarray) -> Any:
    import torch

    if values.dtype.name == "bfloat16":
        return torch.from_numpy(values.view(np.int16).copy()).view(torch.bfloat16)
    return torch.from_numpy(values.astype(np.float32 if is_float(values.dtype) else values.dtype))
