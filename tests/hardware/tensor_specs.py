"""Tensors of every kind, for the layout tests."""

import numpy as np
from hypothesis import strategies as st

from xbench.hardware.arch import BLACKHOLE
from xbench.hardware.arrays import numpy_dtype, round_to_blocks
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.dtypes import DTYPES
from xbench.hardware.tensors import Core, Sharding, TensorSpec, ceil_div


def device_info(cols=12, rows=10, **facts):
    return DeviceInfo("emu", 0, "test", "none", "modelled", *BLACKHOLE.coordinates(cols, rows), BLACKHOLE, **facts)


def rectangle(x0, y0, cols, rows):
    return tuple(Core(x, y) for y in range(y0, y0 + rows) for x in range(x0, x0 + cols))


@st.composite
def specs(draw, name="t"):
    dtype = draw(st.sampled_from(["uint8", "uint16", "uint32", "int32", "bfloat16", "float32", "bfloat8_b"]))
    layout = "tile" if dtype == "bfloat8_b" else draw(st.sampled_from(["row_major", "tile"]))
    shape = (
        *draw(st.lists(st.integers(1, 3), max_size=2)),
        *draw(st.lists(st.integers(1, 100), min_size=1, max_size=2)),
    )
    place = draw(st.sampled_from(["dram", "l1", "height", "width", "block"]))
    if place in ("dram", "l1"):
        return TensorSpec(name, shape, dtype, layout, place)

    rows, columns = TensorSpec(name, shape, dtype, layout).matrix
    unit = 32 if layout == "tile" else 1
    height, width = (ceil_div(side, unit * draw(st.integers(1, 4))) * unit for side in (rows, columns))
    shard = (rows if place == "width" else height, columns if place == "height" else width)
    cores = rectangle(draw(st.integers(0, 6)), draw(st.integers(0, 4)), draw(st.integers(4, 5)), 4)
    if place != "block" and draw(st.booleans()):
        cores = tuple(sorted(draw(st.sets(st.sampled_from(cores), min_size=4)), key=lambda core: (core.y, core.x)))
    orientation = draw(st.sampled_from(["row_major", "col_major"]))
    return TensorSpec(name, shape, dtype, layout, "l1", Sharding(place, shard, cores, orientation))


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
