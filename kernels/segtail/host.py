"""The weights and the reference of segtail. Maps are height x width x channels."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from ml_dtypes import bfloat16

TILE = 32
FACE = 16
CHANNELS = (128, 64, 32)


class Layer(NamedTuple):
    weights: np.ndarray  # 3 x 3 x inputs x outputs, of values that bf16 holds
    bias: np.ndarray  # float32


def random_layers(rng: np.random.Generator) -> list[Layer]:
    """Scaled so that each layer's results are about as large as its inputs."""
    return [
        Layer(
            _rounded(rng.standard_normal((3, 3, inputs, outputs)) / np.sqrt(9 * inputs)),
            rng.uniform(-0.5, 0.5, outputs).astype(np.float32),
        )
        for inputs, outputs in pairwise(CHANNELS)
    ]


def weight_tiles(layers: Sequence[Layer]) -> np.ndarray:
    """A tile of ones; then for each layer its bias tiles, and its weight tiles by tap, input tile and output tile."""
    tiles = [np.ones((1, TILE, TILE), np.float32)]
    for weights, bias in layers:
        halves = np.zeros((TILE, bias.size), np.float32)
        halves[0] = _rounded(bias)
        halves[1] = _rounded(bias - halves[0])
        matrix = np.concatenate([halves, weights.reshape(-1, bias.size)])
        tiles.append(matrix.reshape(-1, TILE, bias.size // TILE, TILE).swapaxes(1, 2).reshape(-1, TILE, TILE))
    return np.concatenate(tiles)


def owned_rows(strips: np.ndarray, row_counts: Sequence[int]) -> np.ndarray:
    """The 64-channel map, from the strips that the cores hold, without their halos."""
    bands = strips.reshape(len(row_counts), -1, CHANNELS[1] // FACE, strips.shape[1] // FACE, FACE)
    rows = np.concatenate([band[1 : 1 + count, :, 1:-1] for band, count in zip(bands, row_counts, strict=True)])
    return rows.swapaxes(1, 2).reshape(len(rows), -1, CHANNELS[1])


def first_layer(image: np.ndarray, layers: Sequence[Layer]) -> np.ndarray:
    return np.maximum(convolve(image, layers[0]), 0)


def second_layer(hidden: np.ndarray, layers: Sequence[Layer]) -> np.ndarray:
    """The chip keeps the map between the layers as bf16."""
    return convolve(_rounded(hidden), layers[1])


def convolve(image: np.ndarray, layer: Layer) -> np.ndarray:
    """torch's conv2d(padding=1)."""
    height, width, channels = image.shape
    padded = np.pad(image.astype(np.float32), [(1, 1), (1, 1), (0, 0)])
    total = np.tile(layer.bias, (height * width, 1))
    for dy, dx in product(range(3), repeat=2):
        total += padded[dy : dy + height, dx : dx + width].reshape(-1, channels) @ layer.weights[dy, dx]
    return total.reshape(height, width, -1)


def _rounded(values: np.ndarray) -> np.ndarray:
    return values.astype(bfloat16).astype(np.float32)
