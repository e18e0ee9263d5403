"""What describes a tensor: its shape, tile and memory config, and the same in xbench's terms."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, cast

from xbench.hardware import dtypes, tensors
from xbench.scripts.lookalike.binding import Explained, Lacking, Record, Refusal, each, one_of, refusing, word
from xbench.scripts.lookalike.cores import CoreGrid, CoreRange, CoreRangeSet, places, rectangle
from xbench.scripts.lookalike.enums import (
    BufferType,
    DataType,
    Layout,
    ShardOrientation,
    ShardStrategy,
    TensorMemoryLayout,
)
from xbench.scripts.lookalike.work_split import corerange_to_cores

# Any shape can be indexed this far from its end, as if it had ones in front.
LEAST_RANK = 4
BLOCK_ROW_BYTES = 64  # ttnn chooses row-major blocks whose rows are a multiple of this
_BY_ROWS = ShardOrientation.ROW_MAJOR


class Shape(Explained):
    def __init__(self, shape: Sequence[int] | Shape) -> None:
        self._sides: tuple[int, ...] = each(word)(shape)

    @property
    def rank(self) -> int:
        return len(self._sides)

    def to_rank(self, rank: int, /) -> Shape:
        extra = self.rank - rank
        if math.prod(self._sides[: max(extra, 0)]) != 1:
            raise Refusal(f"Can't convert {self} to rank {rank}")
        return Shape(self._sides[extra:] if extra > 0 else (1,) * -extra + self._sides)

    def __len__(self) -> int:
        return self.rank

    def __iter__(self) -> Iterator[int]:
        return iter(self._sides)

    def __getitem__(self, index: int, /) -> int:
        if not -max(self.rank, LEAST_RANK) <= index < self.rank:
            raise Refusal(f"index {index} is out of range for {self}")
        return self._sides[index] if index >= -self.rank else 1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape | list | tuple) and self._sides == tuple(other)

    def __hash__(self) -> int:
        return hash(self._sides)

    def __repr__(self) -> str:
        return f"Shape({list(self._sides)})"


def dtype_name(dtype: DataType) -> dtypes.DType:
    return cast(dtypes.DType, one_of(DataType)(dtype).name.lower())


def tile_size(dtype: DataType) -> int:
    return dtypes.tile_bytes(dtype_name(dtype))


def element_size(dtype: DataType) -> int:
    form = dtypes.DTYPES[dtype_name(dtype)]
    if form.is_block:
        raise ValueError(f"the values of {dtype} have no size of their own")
    return form.bits // 8


class Tile(Explained):
    def __init__(self, tile_shape: Sequence[int], transpose_tile: bool = False) -> None:
        height, width = tile_shape
        with refusing():
            self._tile = tile = dtypes.Tile(height, width, transpose_tile)
        self.tile_shape, self.face_shape = list(tile.shape), list(tile.face)
        self.num_faces = tile.values // math.prod(tile.face)
        self.partial_face, self.narrow_tile = height < dtypes.TILE_SIDE, width < dtypes.TILE_SIDE
        self.transpose_within_face = self.transpose_of_faces = transpose_tile

    def get_tile_size(self, dtype: DataType) -> int:
        return dtypes.tile_bytes(dtype_name(dtype), self._tile)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tile) and self._tile == other._tile

    def __repr__(self) -> str:
        return f"Tile with shape: {self.tile_shape}"


class ShardSpec(Record):
    _FIELDS: ClassVar = {"grid": one_of(CoreRangeSet), "shape": each(word), "orientation": one_of(ShardOrientation)}

    def __init__(self, grid: CoreRangeSet, shard_shape: Sequence[int], shard_orientation: ShardOrientation) -> None:
        if len(shard_shape) != 2:
            raise TypeError(f"a shard's shape is a height and a width, not {shard_shape}")
        super().__init__(grid=grid, shape=shard_shape, orientation=shard_orientation)

    def num_cores(self) -> int:
        return int(self.grid.num_cores())


@dataclass(frozen=True)
class MemoryConfig(Explained):
    memory_layout: TensorMemoryLayout = TensorMemoryLayout.INTERLEAVED
    buffer_type: BufferType = BufferType.DRAM
    shard_spec: ShardSpec | None = None

    def __post_init__(self) -> None:
        one_of(TensorMemoryLayout)(self.memory_layout)
        one_of(BufferType)(self.buffer_type)
        vars(self)["shard_spec"] = one_of(ShardSpec, type(None))(self.shard_spec)

    @property
    def interleaved(self) -> bool:
        return self.memory_layout == TensorMemoryLayout.INTERLEAVED

    def is_sharded(self) -> bool:
        return not self.interleaved

    def __hash__(self) -> int:
        return hash((self.memory_layout, self.buffer_type))


def create_sharded_memory_config(
    shape: Sequence[int] | Shape,
    core_grid: CoreGrid | CoreRangeSet,
    strategy: ShardStrategy,
    orientation: ShardOrientation | None = None,
    use_height_and_width_as_shard_shape: bool = False,
) -> MemoryConfig:
    orientation = orientation or ShardOrientation.ROW_MAJOR
    by_rows = orientation == ShardOrientation.ROW_MAJOR
    *leading, height, width = shape
    if isinstance(core_grid, CoreGrid):
        grid = CoreRangeSet([rectangle(0, 0, core_grid.x - 1, core_grid.y - 1)])
    elif isinstance(core_grid, CoreRangeSet) and use_height_and_width_as_shard_shape:
        grid = core_grid
    else:
        raise Refusal("core_grid must be a CoreGrid, or a CoreRangeSet with use_height_and_width_as_shard_shape=True")
    if use_height_and_width_as_shard_shape:
        shard = (height, width) if by_rows else (width, height)
    else:
        size, height = grid.bounding_box().grid_size(), height * math.prod(leading)
        down, across = {
            ShardStrategy.HEIGHT: (grid.num_cores(), 1),
            ShardStrategy.WIDTH: (1, grid.num_cores()),
            ShardStrategy.BLOCK: (size.y, size.x) if by_rows else (size.x, size.y),
        }[strategy]
        if height % down or width % across:
            raise Refusal(f"Invalid sharding core_grid: {height}x{width} values make no {down}x{across} equal shards")
        shard = height // down, width // across
    layout = TensorMemoryLayout[f"{strategy.name}_SHARDED"]
    return MemoryConfig(layout, BufferType.L1, ShardSpec(grid, shard, orientation))


class TensorSpec(Explained):
    def __init__(self, shape: Sequence[int] | Shape, dtype: DataType, layout: Layout, *args: Any, **keywords: Any):
        self.shape, self.dtype, self.layout = Shape(shape), one_of(DataType)(dtype), one_of(Layout)(layout)
        names_layout = "memory_layout" in keywords or (args and isinstance(args[0], TensorMemoryLayout))
        has_config = "memory_config" in keywords or (args and isinstance(args[0], MemoryConfig))
        overload: Any = _configured if has_config else _laid_out if names_layout else _interleaved
        self.memory_config, tile = overload(*args, **keywords)
        self.tile = tile or Tile(dtypes.FULL_TILE.shape)
        if dtypes.DTYPES[dtype_name(dtype)].is_block and layout != Layout.TILE:
            raise Refusal(f"Only TILE layout is supported for {dtype}")

    def height_sharded(self, grid: CoreRangeSet, orientation: ShardOrientation = _BY_ROWS) -> TensorSpec:
        return self._sharded("HEIGHT", grid, orientation, (grid.num_cores(), 1))

    def width_sharded(self, grid: CoreRangeSet, orientation: ShardOrientation = _BY_ROWS) -> TensorSpec:
        return self._sharded("WIDTH", grid, orientation, (1, grid.num_cores()))

    def block_sharded(self, grid: CoreRange | CoreRangeSet, orientation: ShardOrientation = _BY_ROWS) -> TensorSpec:
        grid = CoreRangeSet([grid]) if isinstance(grid, CoreRange) else grid
        size = grid.bounding_box().grid_size()
        counts = (size.y, size.x) if orientation == _BY_ROWS else (size.x, size.y)
        return self._sharded("BLOCK", grid, orientation, counts)

    def _sharded(self, kind: str, grid: CoreRangeSet, by: ShardOrientation, counts: tuple[int, int]) -> TensorSpec:
        """With the smallest shards of which `counts`, down and across, cover the tensor."""
        *leading, width = padded_shape(self)
        units = self.tile.tile_shape
        if self.layout != Layout.TILE:
            units = [1, BLOCK_ROW_BYTES // element_size(self.dtype) if kind == "BLOCK" else 1]
        sides = zip((math.prod(leading), width), counts, units, strict=True)
        shards = ShardSpec(grid, [tensors.round_up(-(-side // count), unit) for side, count, unit in sides], by)
        config = MemoryConfig(TensorMemoryLayout[f"{kind}_SHARDED"], self.memory_config.buffer_type, shards)
        return spec_of(self.shape, self.dtype, self.layout, config, self.tile)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TensorSpec) and vars(self) == vars(other)


def _configured(memory_config: MemoryConfig, tile: Tile | None = None) -> tuple[MemoryConfig, Tile | None]:
    """Not in ttnn 0.81.1, but harnesses of tt-metal's own tree use it."""
    return memory_config, tile


def _interleaved(
    buffer_type: BufferType = BufferType.DRAM, tile: Tile | None = None
) -> tuple[MemoryConfig, Tile | None]:
    return MemoryConfig(buffer_type=buffer_type), tile


def _laid_out(
    memory_layout: TensorMemoryLayout,
    shard_spec: ShardSpec | None = None,
    buffer_type: BufferType = BufferType.DRAM,
    tile: Tile | None = None,
) -> tuple[MemoryConfig, Tile | None]:
    return MemoryConfig(memory_layout, buffer_type, shard_spec), tile


def spec_of(
    shape: Sequence[int] | Shape, dtype: DataType, layout: Layout, config: MemoryConfig | None, tile: Tile | None = None
) -> TensorSpec:
    config = one_of(MemoryConfig)(config or MemoryConfig())
    return TensorSpec(shape, dtype, layout, config.memory_layout, config.shard_spec, config.buffer_type, tile)


def padded_shape(spec: TensorSpec) -> tuple[int, ...]:
    if spec.layout != Layout.TILE:
        return tuple(spec.shape) or (1,)
    *leading, rows, columns = spec.shape.to_rank(max(spec.shape.rank, 2))
    return *leading, *map(tensors.round_up, (rows, columns), spec.tile.tile_shape)


def to_hardware(spec: TensorSpec, name: str) -> tensors.TensorSpec:
    """Its shape is the padded one, since scripts may choose what the padding holds."""
    memory: Any = "dram" if spec.memory_config.buffer_type == BufferType.DRAM else "l1"
    layout: Any = spec.layout.name.lower()
    tile = spec.tile._tile if spec.layout == Layout.TILE else dtypes.FULL_TILE
    sharding = _sharding(spec.memory_config)
    return tensors.TensorSpec(name, padded_shape(spec), dtype_name(spec.dtype), layout, memory, sharding, tile)


def _sharding(config: MemoryConfig) -> tensors.Sharding | None:
    if config.memory_layout == TensorMemoryLayout.ND_SHARDED:
        raise Lacking("ND sharding")
    if not config.is_sharded():
        return None
    if (shards := config.shard_spec) is None:
        raise Refusal("a sharded memory config needs a shard spec")
    strategy: Any = config.memory_layout.name.removesuffix("_SHARDED").lower()
    shape = shards.shape[0], shards.shape[1]
    if strategy == "block":
        by_rows = sorted((tensors.Core(*place) for place in places(shards.grid)), key=lambda core: (core.y, core.x))
        return tensors.Sharding(strategy, shape, tuple(by_rows), shards.orientation.name.lower())
    dealt = corerange_to_cores(shards.grid, None, shards.orientation == ShardOrientation.ROW_MAJOR)
    return tensors.Sharding(strategy, shape, tuple(tensors.Core(core.x, core.y) for core in dealt))


def from_hardware(spec: tensors.TensorSpec) -> TensorSpec:
    config = MemoryConfig(buffer_type=BufferType[spec.memory.upper()])
    if sharding := spec.sharding:
        grid = CoreRangeSet([rectangle(*core, *core) for core in sharding.cores])
        if (box := CoreRangeSet([grid.bounding_box()])).num_cores() == grid.num_cores():
            grid = box
        shards = ShardSpec(grid, sharding.shape, ShardOrientation[sharding.orientation.upper()])
        config = MemoryConfig(TensorMemoryLayout[f"{sharding.strategy.upper()}_SHARDED"], config.buffer_type, shards)
    tile = Tile(spec.tile.shape, spec.tile.transpose)
    return spec_of(spec.shape, DataType[spec.dtype.upper()], Layout[spec.layout.upper()], config, tile)
