"""What the survey's cases share. A case takes a Host, and gives ttnn's result and numpy's."""

import math
from typing import Any, NamedTuple

import numpy as np
import ttnn
from ml_dtypes import bfloat16

# The greatest error, as a share of the result's norm.
EXACT, CLOSE, ROUGH, COARSE = 0, 0.01, 0.04, 0.15
BF16, BF8, BF4, F32 = ttnn.bfloat16, ttnn.bfloat8_b, ttnn.bfloat4_b, ttnn.float32
I32, U32, U16 = ttnn.int32, ttnn.uint32, ttnn.uint16
TILE, ROWS = ttnn.TILE_LAYOUT, ttnn.ROW_MAJOR_LAYOUT
DRAM, L1 = ttnn.DRAM_MEMORY_CONFIG, ttnn.L1_MEMORY_CONFIG
HEIGHT, WIDTH, BLOCK = (getattr(ttnn.TensorMemoryLayout, f"{way}_SHARDED") for way in ("HEIGHT", "WIDTH", "BLOCK"))
INTEGERS = {I32: np.int32, U32: np.uint32, U16: np.uint16, ttnn.uint8: np.uint8}
erf = np.vectorize(math.erf)


def computing(fidelity="HiFi2", **options):
    return ttnn.WormholeComputeKernelConfig(math_fidelity=getattr(ttnn.MathFidelity, fidelity), **options)


WIDE = computing(fp32_dest_acc_en=True)


class Host:
    def __init__(self, device, seed):
        self.device, self.rng = device, np.random.default_rng(seed)

    def random(self, *shape, scale=1.0):
        return (scale * self.rng.standard_normal(shape)).astype(bfloat16).astype(np.float32)

    def put(self, values, layout=TILE, dtype=BF16, memory=DRAM):
        values = np.ascontiguousarray(values, INTEGERS.get(dtype, np.float32))
        return ttnn.Tensor(values, dtype, layout=layout).to(self.device, memory)

    def rows(self, values, dtype=BF16, memory=DRAM):
        return self.put(values, ROWS, dtype, memory)


class Input(NamedTuple):
    """Random, unless `values` gives them, or makes them from random ones."""

    shape: tuple[int, ...]
    layout: Any
    dtype: Any = BF16
    memory: Any = DRAM
    values: Any = None

    def draw(self, h):
        if self.values is not None and not callable(self.values):
            return np.broadcast_to(self.values, self.shape)
        drawn = h.rng.integers(100, size=self.shape) if self.dtype in INTEGERS else h.random(*self.shape)
        return self.values(drawn) if self.values else drawn


def tiles(*shape, **options):
    return Input(shape, TILE, **options)


def rows(*shape, **options):
    return Input(shape, ROWS, **options)


def op(ours, theirs, *inputs, most=ROUGH, **options):
    """A case with its tolerance. `ours` gets the options too."""

    def case(h):
        values = [each.draw(h) for each in inputs]
        tensors = [h.put(x, each.layout, each.dtype, each.memory) for x, each in zip(values, inputs, strict=True)]
        return ours(*tensors, **options), theirs(*values)

    return case, most


def exact(ours, theirs, *inputs, **options):
    return op(ours, theirs, *inputs, most=EXACT, **options)


def get(tensor):
    host = tensor.cpu()
    is_short = host.dtype in (BF16, BF8, BF4)
    return np.array((ttnn.to_dtype(host, F32) if is_short else host).to_numpy()).reshape(tuple(tensor.shape))


def cores(x, y):
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(x - 1, y - 1))])


def sharded(way, shard, x, y=1, order="ROW_MAJOR", kind="L1"):
    spec = ttnn.ShardSpec(cores(x, y), shard, getattr(ttnn.ShardOrientation, order))
    return ttnn.MemoryConfig(way, getattr(ttnn.BufferType, kind), spec)


def shards(rows, columns, x, y, strategy):
    return ttnn.create_sharded_memory_config((rows, columns), ttnn.CoreGrid(x=x, y=y), strategy)


# Three ways to shard 128 rows of 128 values.
TALL, FLAT, SQUARE = sharded(HEIGHT, (32, 128), 4), sharded(WIDTH, (128, 32), 4), sharded(BLOCK, (64, 64), 2, 2)
SHARDINGS = {"height": TALL, "width": FLAT, "block": SQUARE}


def same(x):
    return x


def positive(x):
    return np.abs(x) + 0.5


def softmax(x, axis=-1):
    return (e := np.exp(x - x.max(axis, keepdims=True))) / e.sum(axis, keepdims=True)


def gelu(x):
    return x * (1 + erf(x / math.sqrt(2))) / 2


def silu(x):
    return x / (1 + np.exp(-x))


def relu(x):
    return np.maximum(x, 0)


def normed(x, axis=-1):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 1e-5)


def rms_normed(x):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)


def windows(x, size):
    return np.lib.stride_tricks.sliding_window_view(x, (size, size), axis=(1, 2))
