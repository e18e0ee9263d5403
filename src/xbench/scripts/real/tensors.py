"""ttnn's tensors in xbench's terms."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import ttnn

from xbench.devices.ttnn.memory import values_of
from xbench.errors import Invalid
from xbench.hardware.arrays import numpy_dtype
from xbench.hardware.dtypes import DTYPES, FULL_TILE, Tile
from xbench.hardware.tensors import Core, Sharding, TensorSpec


def on_device(value: object) -> Iterator[ttnn.Tensor]:
    """The tensors on a device among an op's arguments or results."""
    if isinstance(value, ttnn.Tensor):
        if value.storage_type() == ttnn.StorageType.DEVICE and value.is_allocated():
            yield value
    elif isinstance(value, list | tuple | Mapping):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from on_device(each)


def logical_values(tensor: ttnn.Tensor) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return values_of(tensor).astype(numpy_dtype(tensor.dtype.name.lower())).reshape(tuple(tensor.shape))


def spec_of(tensor: ttnn.Tensor, name: str) -> TensorSpec | None:
    """With its padded shape. None if xbench does not know how it is laid out."""
    config, dtype, is_tiled = tensor.memory_config(), tensor.dtype.name.lower(), tensor.layout == ttnn.TILE_LAYOUT
    if dtype not in DTYPES or (config.is_sharded() and not config.shard_spec) or "ND" in config.memory_layout.name:
        return None
    memory: Any = "dram" if config.buffer_type == ttnn.BufferType.DRAM else "l1"
    try:
        height, width = tensor.tile.tile_shape
        tile = Tile(height, width, tensor.tile.transpose_of_faces) if is_tiled else FULL_TILE
        shape = tuple(tensor.padded_shape) or (1,)
        return TensorSpec(name, shape, dtype, "tile" if is_tiled else "row_major", memory, _sharding(config), tile)
    except Invalid:
        return None


def _sharding(config: ttnn.MemoryConfig) -> Sharding | None:
    if not config.is_sharded():
        return None
    shards, strategy = config.shard_spec, config.memory_layout.name.removesuffix("_SHARDED").lower()
    by_rows = shards.orientation == ttnn.ShardOrientation.ROW_MAJOR
    cores = [Core(core.x, core.y) for core in ttnn.corerange_to_cores(shards.grid, None, by_rows)]
    if strategy != "block":
        return Sharding(strategy, tuple(shards.shape), tuple(cores))
    in_rows = tuple(sorted(cores, key=lambda core: core[::-1]))
    return Sharding(strategy, tuple(shards.shape), in_rows, "row_major" if by_rows else "col_major")
