"""Programs that are one compute kernel on one core. Tensors back their CBs, so nothing else has to move data."""

import hashlib
from pathlib import Path

import numpy as np

from xbench.devices.settings import DeviceSettings
from xbench.emu.backend import open_device
from xbench.hardware.arrays import numpy_dtype, round_to_blocks
from xbench.hardware.dtypes import DTYPES, FULL_TILE, tile_bytes
from xbench.hardware.program import CircularBuffer, Kernel, Program
from xbench.hardware.tensors import Core, Sharding, TensorSpec

ORIGIN = (Core(0, 0),)
KERNELS = Path(__file__).with_name("kernels")


def open_emulator(logs, **settings):
    return open_device(DeviceSettings(kind="emu", **settings), logs, profile=False)[0]


def tiles(name, count, dtype, layout="tile", tile=FULL_TILE):
    """`count` tiles; or, in row-major layout, a block that is that many tiles wide."""
    height, width = tile.shape
    if layout != "tile":
        shape = (height, width * count)
        return TensorSpec(name, shape, dtype, layout, "l1", Sharding("height", shape, ORIGIN))
    sharding = Sharding("height", (height * count, width), ORIGIN)
    return TensorSpec(name, (count, height, width), dtype, layout, "l1", sharding, tile=tile)


def backed_cb(index, spec, tile=None):
    tile = tile or spec.tile
    pages = spec.matrix[0] * spec.matrix[1] // tile.values
    return CircularBuffer(
        spec.name, index, pages, tile_bytes(spec.dtype, tile), spec.dtype, ORIGIN, spec.name, tile=tile
    )


def stored(values, dtype, tile=FULL_TILE):
    if DTYPES[dtype].is_block:
        return round_to_blocks(values, dtype, tile)
    # Versions of ml_dtypes round a float64 differently, and ttsim's records need the same inputs with each.
    return np.asarray(values, np.float32 if dtype == "bfloat16" else None).astype(numpy_dtype(dtype))


def kernel(source, config, *args):
    digest = hashlib.sha256(source.read_bytes()).hexdigest()
    return Kernel(source.stem, source, digest, config, ORIGIN, runtime_args={ORIGIN[0]: args})


def program(source, config, cbs, *args):
    return Program((kernel(source, config, *args),), tuple(cbs))
