"""Tensors of every kind, for the layout tests."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from xbench.hardware.arch import BLACKHOLE
from xbench.hardware.arrays import numpy_dtype, round_to_blocks
from xbench.hardware.banks import in_pages, shard_grid, spread
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.dtypes import DTYPES, FULL_TILE, Tile
from xbench.hardware.tensors import Core, Sharding, TensorSpec, ceil_div

TILES = [Tile(16, 32), Tile(32, 16), Tile(16, 16), Tile(8, 32), Tile(1, 32), Tile(2, 16), Tile(transpose=True)]


def device_info(cols=12, rows=10, **facts):
    return DeviceInfo("emu", 0, "test", "none", "modelled", *BLACKHOLE.coordinates(cols, rows), BLACKHOLE, **facts)


def rectangle(x0, y0, cols, rows):
    return tuple(Core(x, y) for y in range(y0, y0 + rows) for x in range(x0, x0 + cols))


@st.composite
def specs(draw, name="t"):
    dtype = draw(st.sampled_from(sorted(DTYPES.keys() - {"fp8_e4m3"})))  # ttnn has it in rows only
    layout = "tile" if DTYPES[dtype].is_block else draw(st.sampled_from(["row_major", "tile"]))
    tile = draw(st.sampled_from([FULL_TILE, FULL_TILE, *TILES])) if layout == "tile" else FULL_TILE
    shape = (
        *draw(st.lists(st.integers(1, 3), max_size=2)),
        *draw(st.lists(st.integers(1, 100), min_size=1, max_size=2)),
    )
    place = draw(st.sampled_from(["dram", "l1", "height", "width", "block"]))
    plain = TensorSpec(name, shape, dtype, layout, tile=tile)
    if place in ("dram", "l1"):
        return replace(plain, memory=place)

    rows, columns = plain.matrix
    units = tile.shape if layout == "tile" else (1, 1)
    height, width = (
        ceil_div(side, unit * draw(st.integers(1, 4))) * unit for side, unit in zip((rows, columns), units, strict=True)
    )
    shard = (rows if place == "width" else height, columns if place == "height" else width)
    if place != "block" and draw(st.integers(0, 3)) == 0:
        return replace(plain, sharding=Sharding(place, shard, rectangle(0, 0, draw(st.integers(4, 7)), 1)))
    cores = rectangle(draw(st.integers(0, 6)), draw(st.integers(0, 4)), draw(st.integers(4, 5)), 4)
    if place != "block" and draw(st.booleans()):
        cores = tuple(sorted(draw(st.sets(st.sampled_from(cores), min_size=4)), key=lambda core: (core.y, core.x)))
    orientation = draw(st.sampled_from(["row_major", "col_major"]))
    return replace(plain, memory="l1", sharding=Sharding(place, shard, cores, orientation))


def random_values(spec, seed=0):
    rng = np.random.default_rng(seed)
    if "int" in spec.dtype:
        limits = np.iinfo(spec.dtype)
        return rng.integers(limits.min, limits.max, spec.shape, spec.dtype, endpoint=True)
    values = rng.normal(size=spec.shape) * 2.0 ** rng.integers(-3, 4, spec.shape)
    return (
        round_to_blocks(values, spec.dtype, spec.tile)
        if DTYPES[spec.dtype].is_block
        else values.astype(numpy_dtype(spec.dtype))
    )


def locate(spec, info, page):
    """A page's bank, and its offset from the tensor's address."""
    banks, _, stride = spread(spec, info)
    if not spec.sharding:
        slot, bank = divmod(page, len(banks))
        return banks[bank], slot * stride
    row, column = divmod(page, in_pages(spec, spec.matrix)[1])
    rows, columns = in_pages(spec, spec.sharding.shape)
    shard = row // rows * shard_grid(spec, spec.sharding)[1] + column // columns
    return banks[shard], (row % rows * columns + column % columns) * stride
