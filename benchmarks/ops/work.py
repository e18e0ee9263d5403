"""How long the emulator takes over a call, guessed from its shapes."""

import math
from collections.abc import Mapping
from typing import Any

TILE = 32
_SECONDS_PER_PAGE = 4e-5
_SECONDS_PER_PRODUCT = 2e-5  # of two tiles


def estimated_seconds(op: str, call: Mapping[str, Any]) -> float:
    inputs, outputs = call["inputs"], call.get("outputs", call["inputs"][:1])
    return sum(map(pages, (*inputs, *outputs))) * _SECONDS_PER_PAGE


def pages(tensor: Mapping[str, Any]) -> int:
    *outer, height, width = tensor["shape"]
    if tensor["layout"] == "TILE":
        return math.prod(outer) * math.ceil(height / TILE) * math.ceil(width / TILE)
    return math.prod(outer) * height * math.ceil(width / TILE**2)
