"""A row's inputs on the device."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import ttnn

from benchmarks.ops.configs import memory_of
from benchmarks.ops.work import pages

# The table only names its kinds of values, so these bounds are guesses.
_BOUNDS = {"range": (-1, 1), "random": (0, 1), "mixed": (-4, 4), "positive": (0.1, 4), "zeros": (0, 0)}
_INTEGERS = {"INT32": np.int32, "UINT32": np.uint32, "UINT16": np.uint16, "UINT8": np.uint8}
_MOST_INTEGER = 64
# A larger input keeps what its memory held, as filling it would take longer than the op.
_MOST_FILLED_TILES = 4096
_PERIOD = 32


def values_of(described: Mapping[str, Any], seed: int) -> np.ndarray:
    """One random tile, over and over, so that a recording is small."""
    generator, (*_, height, width) = np.random.default_rng(seed), described["shape"]
    if kind := _INTEGERS.get(described["dtype"]):
        tile = generator.integers(0, _MOST_INTEGER, (_PERIOD, _PERIOD)).astype(kind)
    else:
        tile = generator.uniform(*_BOUNDS[described.get("values", "range")], (_PERIOD, _PERIOD)).astype(np.float32)
    plane = np.tile(tile, (-(-height // _PERIOD), -(-width // _PERIOD)))[:height, :width]
    return np.ascontiguousarray(np.broadcast_to(plane, described["shape"])).copy()


def tensor_of(described: dict[str, Any], seed: int, device: Any) -> Any:
    dtype, layout = getattr(ttnn.DataType, described["dtype"]), getattr(ttnn.Layout, described["layout"])
    memory = memory_of(described, device)
    if "values" not in described and pages(described | {"layout": "TILE"}) > _MOST_FILLED_TILES:
        return ttnn.allocate_tensor_on_device(ttnn.Shape(described["shape"]), dtype, layout, device, memory)
    return ttnn.Tensor(values_of(described, seed), dtype, layout=layout).to(device, memory)
