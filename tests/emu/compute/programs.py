"""Programs that are one compute kernel on one core. Tensors back their CBs, so nothing else has to move data."""

import hashlib
from pathlib import Path

import numpy as np

from xbench.devices.settings import DeviceSettings
from xbench.emu.backend import open_device
from xbench.hardware.arrays import numpy_dtype, round_to_bfloat8
from xbench.hardware.program import CircularBuffer, Kernel, Program
from xbench.hardware.tensors import Core, Sharding, TensorSpec, tile_bytes

ORIGIN = (Core(0, 0),)
KERNELS = Path(__file__).with_name("kernels")


def open_emulator(logs, **settings):
    return open_device(DeviceSettings(kind="emu", **settings), logs, profile=False)[0]


def tiles(name, count, dtype, layout="tile"):
    """`count` tiles; or, in row-major layout, a block that is that many tiles wide."""
    shape, shard = ((count, 32, 32), (32 * count, 32)) if layout == "tile" else ((32, 32 * count),) * 2
    return TensorSpec(name, shape, dtype, layout, "l1", Sharding("height", shard, ORIGIN))


def backed_cb(index, spec):
    pages = spec.matrix[0] * spec.matrix[1] // 1024
    return CircularBuffer(spec.name, index, pages, tile_bytes(spec.dtype), spec.dtype, ORIGIN, spec.name)


def stored(values, dtype):
    return round_to_bfloat8(values) if dtype == "bfloat8_b" else np.asarray(values).astype(numpy_dtype(dtype))


def kernel(source, config, *args):
    digest = hashlib.sha256(source.read_bytes()).hexdigest()
    return Kernel(source.stem, source, digest, config, ORIGIN, runtime_args={ORIGIN[0]: args})


def program(source, config, cbs, *args):
    return Program((kernel(source, config, *args),), tuple(cbs))
