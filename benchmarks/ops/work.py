"""How long the emulator takes over a call, guessed from its shapes, and a smaller call that takes less."""

import math
from collections.abc import Mapping
from typing import Any

from benchmarks.ops.holdout import base_name

TILE = 32
_SIDES = frozenset(["inputs", "outputs"])
_SECONDS_PER_PAGE = 3e-5
_SECONDS_PER_PRODUCT = 2e-5  # of two tiles
# Those that compute much for each page.
_HEAVY = ("LayerNorm", "GroupNorm", "Softmax", "Permute", "Transpose", "BinaryNg", "Unary")
# Attributes that hold a shape, which a smaller call would not fit.
_SHAPED = frozenset(["logical_output_shape", "output_padded_shape", "output_tensor_end"])


def estimated_seconds(op: str, call: Mapping[str, Any]) -> float:
    """With the checks off. It can be wrong by a factor of three."""
    name, inputs = base_name(op), call["inputs"]
    outputs = call.get("outputs", inputs[:1])
    moved = sum(map(pages, (*(outputs if name in ("Slice", "Embeddings") else inputs), *outputs)))
    products = 0
    if name in ("Matmul", "MinimalMatmul", "linear"):
        products = pages(inputs[0]) * math.ceil(inputs[1]["shape"][-1] / TILE)
    elif name == "SDPA":
        products = 8 * pages(inputs[0]) * math.ceil(inputs[1]["shape"][-2] / TILE)
    return moved * _SECONDS_PER_PAGE * (3 if name in _HEAVY else 1) + products * _SECONDS_PER_PRODUCT


def pages(tensor: Mapping[str, Any]) -> int:
    *outer, height, width = tensor["shape"]
    if tensor["layout"] == "TILE":
        return math.prod(outer) * math.ceil(height / TILE) * math.ceil(width / TILE)
    return math.prod(outer) * height * math.ceil(width / TILE**2)


def shrunk(op: str, call: dict[str, Any], seconds: float) -> dict[str, Any]:
    """Halves the larger of its two outer dimensions until it takes no longer than that, as far as it can."""
    while estimated_seconds(op, call) > seconds and _SHAPED.isdisjoint(call.get("attributes", ())):
        size, axis = max((size, axis) for axis, size in enumerate(call["inputs"][0]["shape"][:2]))
        if size == 1:
            break
        call = call | {side: [_halved(each, axis, size) for each in call[side]] for side in call.keys() & _SIDES}
    return call


def _halved(tensor: dict[str, Any], axis: int, size: int) -> dict[str, Any]:
    shape = [size // 2 if (n, each) == (axis, size) else each for n, each in enumerate(tensor["shape"])]
    return tensor | {"shape": shape}
