"""What a tensor is on any device: its element type, its pages and how they are spread over memory."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from xbench.errors import Invalid
from xbench.hardware.dtypes import DTYPES, FULL_TILE, DType, Tile, tile_bytes


class Core(NamedTuple):
    """A Tensix core's logical position."""

    x: int
    y: int

    def __str__(self) -> str:
        return f"({self.x}, {self.y})"


@lru_cache(maxsize=256)
def rectangles(cores: tuple[Core, ...]) -> tuple[tuple[Core, Core], ...]:
    """Their corners. Each takes the first core that is left, and grows along its row and then down."""
    left, found = set(cores), []
    for first in sorted(left, key=lambda core: core[::-1]):
        if first in left:
            x, y = first
            while (x + 1, y) in left:
                x += 1
            while all((column, y + 1) in left for column in range(first.x, x + 1)):
                y += 1
            left -= {Core(column, row) for column in range(first.x, x + 1) for row in range(first.y, y + 1)}
            found.append((first, Core(x, y)))
    return tuple(found)


def ceil_div(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


def round_up(value: int, multiple: int) -> int:
    return ceil_div(value, multiple) * multiple


@dataclass(frozen=True)
class Sharding:
    """A tensor, seen as a matrix, cut into shards of `shape` values: one for each core, or for each DRAM bank."""

    strategy: Literal["height", "width", "block"]
    shape: tuple[int, int]
    cores: tuple[Core, ...]  # row-major height and width shards are dealt in this order; DRAM bank n is (n, 0)
    orientation: Literal["row_major", "col_major"] = "row_major"


@dataclass(frozen=True)
class TensorSpec:
    name: str
    shape: tuple[int, ...]
    dtype: DType
    layout: Literal["row_major", "tile"] = "row_major"
    memory: Literal["dram", "l1"] = "dram"
    sharding: Sharding | None = None
    tile: Tile = FULL_TILE

    def __post_init__(self) -> None:
        if not self.shape or min(self.shape) < 1:
            raise Invalid(f"tensor '{self.name}' is empty: its shape is {list(self.shape)}")
        if DTYPES[self.dtype].is_block and self.layout != "tile":
            raise Invalid(f"tensor '{self.name}' is {self.dtype}, which needs `layout: tile`")
        if self.tile != FULL_TILE and self.layout != "tile":
            raise Invalid(f"tensor '{self.name}' has a `tile`, which needs `layout: tile`")
        if self.sharding:
            self._check_sharding(self.sharding)

    @property
    def form(self) -> str:
        """In ttnn's words."""
        spread = f"{self.sharding.strategy}_sharded" if self.sharding else "interleaved"
        return f"{self.dtype} {self.layout} {self.memory} {spread}"

    @property
    def matrix(self) -> tuple[int, int]:
        """Rows and columns once leading dimensions are folded into rows, tile padding included."""
        *leading, rows, columns = (1, *self.shape)
        if self.layout == "tile":
            rows, columns = round_up(rows, self.tile.height), round_up(columns, self.tile.width)
        return math.prod(leading) * rows, columns

    @property
    def page_shape(self) -> tuple[int, int]:
        if self.layout == "tile":
            return self.tile.shape
        return 1, self.sharding.shape[1] if self.sharding else self.shape[-1]

    @property
    def page_bytes(self) -> int:
        """Before the padding that aligns a page in memory."""
        if self.layout == "tile":
            return tile_bytes(self.dtype, self.tile)
        return self.page_shape[1] * DTYPES[self.dtype].bits // 8

    @property
    def pages(self) -> int:
        return math.prod(map(ceil_div, self.matrix, self.page_shape))

    def _check_sharding(self, sharding: Sharding) -> None:
        about = f"tensor '{self.name}' of {self.matrix[0]}x{self.matrix[1]} values in shards of {list(sharding.shape)}"
        if min(sharding.shape) < 1:
            raise Invalid(f"{about}: a shard is empty")
        if self.layout == "tile" and (sharding.shape[0] % self.tile.height or sharding.shape[1] % self.tile.width):
            raise Invalid(f"{about}: a shard must be whole {self.tile} tiles")
        if sharding.strategy == "height" and sharding.shape[1] != self.matrix[1]:
            raise Invalid(f"{about}: a height shard must be as wide as the tensor")
        if sharding.strategy == "width" and sharding.shape[0] != self.matrix[0]:
            raise Invalid(f"{about}: a width shard must be as tall as the tensor")
        down, across = map(ceil_div, self.matrix, sharding.shape)
        if down * across > len(sharding.cores):
            holders = "cores" if self.memory == "l1" else "DRAM banks"
            raise Invalid(f"{about}: {down * across} shards, but only {len(sharding.cores)} {holders}")
        if sharding.strategy == "block":
            xs, ys = ({core[axis] for core in sharding.cores} for axis in (0, 1))
            cols, rows = max(xs) - min(xs) + 1, max(ys) - min(ys) + 1
            if cols * rows != len(sharding.cores):
                raise Invalid(f"{about}: the cores of a block-sharded tensor must fill a rectangle")
            need_cols, need_rows = (across, down) if sharding.orientation == "row_major" else (down, across)
            if need_cols > cols or need_rows > rows:
                raise Invalid(f"{about}: needs {need_cols}x{need_rows} cores, but has {cols}x{rows}")
