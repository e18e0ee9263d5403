"""The table, the weight tiles, the cache sizes and the reference of bres."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from ml_dtypes import bfloat16

from xbench import Skip

TILE = 32
# A table row is a multiple of any chip's DRAM alignment, so rows stay congruent when they are read side by side.
ROW_UNIT_WORDS = 16


class Plan:
    """Which entries make up each output block.

    Blocks are numbered as they lie in a tiled tensor: by half, then by run of 32 pixels, then by group of channels.
    A table row is the number of entries, then each entry's input block and weight tile.
    """

    def __init__(self, height: int, width: int, groups: int, halves: int) -> None:
        pairs, tiles = _matrix_tiles(height, width)
        known: dict[bytes, int] = {}
        by_run: dict[int, list[tuple[int, int]]] = {}
        for (output_run, input_run), tile in zip(pairs.tolist(), tiles, strict=True):
            by_run.setdefault(output_run, []).append((input_run, known.setdefault(tile.tobytes(), len(known))))
        self.tiles = np.frombuffer(b"".join(known), tiles.dtype).reshape(-1, TILE, TILE)

        input_runs = -(-height * width // TILE)
        rows = [
            [((half * input_runs + run) * groups + group, weight) for half in range(halves) for run, weight in entries]
            for entries in by_run.values()
            for group in range(groups)
        ]
        self.blocks = len(rows)
        self.inputs = [[block for block, _ in entries] for entries in rows]
        self.weights = [[weight for _, weight in entries] for entries in rows]

        words = 1 + 2 * max(map(len, rows))
        self.table = np.zeros((self.blocks, words + -words % ROW_UNIT_WORDS), np.uint32)
        self.row_bytes = self.table[0].nbytes
        for row, entries in zip(self.table, rows, strict=True):
            row[: 1 + 2 * len(entries)] = [len(entries), *(word for entry in entries for word in entry)]


def _taps(size: int) -> np.ndarray:
    """The nearer and the farther input position of each output position along an axis."""
    positions = np.arange(2 * size)
    return np.stack([positions // 2, np.clip(positions // 2 + 2 * (positions % 2) - 1, 0, size - 1)], axis=1)


def _matrix_tiles(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The resize is a matrix from input to output pixels. Gives the place and values of its tiles that are not zero."""
    inputs = (_taps(height)[:, None, :, None] * width + _taps(width)[None, :, None, :]).ravel()
    outputs = np.arange(inputs.size) // 4
    shares = np.tile(np.outer([0.75, 0.25], [0.75, 0.25]).ravel(), inputs.size // 4)
    places, which = np.unique(outputs // TILE * inputs.size + inputs // TILE, return_inverse=True)
    tiles = np.zeros((len(places), TILE, TILE), np.float32)
    np.add.at(tiles, (which, outputs % TILE, inputs % TILE), shares)
    return np.stack(np.divmod(places, inputs.size), axis=1), tiles


def slot_count(keys_by_block: Sequence[Sequence[int]], most: int) -> int:
    """The largest direct-mapped cache, up to `most` slots, in which no two keys of one output block share a slot."""
    gaps = {abs(a - b) for keys in keys_by_block for a, b in combinations(set(keys), 2)}
    for slots in range(min(most, max(map(max, keys_by_block)) + 1), 0, -1):
        if all(gap % slots for gap in gaps):
            return slots
    raise Skip("a cache this small cannot keep the entries of each output block apart; raise cache_kb")


def random_image(rng: np.random.Generator, height: int, width: int, channels: int, precise: bool) -> np.ndarray:
    image = rng.random((height, width, channels), np.float32) * 2 - 1
    return image if precise else image.astype(bfloat16).astype(np.float32)


def bf16_halves(image: np.ndarray, halves: int) -> np.ndarray:
    """The image as pixels by channels, rounded to bf16; then, as a second half, what the rounding lost."""
    pixels = image.reshape(-1, image.shape[-1])
    high = pixels.astype(bfloat16)
    return np.stack([high, (pixels - high.astype(np.float32)).astype(bfloat16)][:halves])


def resize(image: np.ndarray) -> np.ndarray:
    """torch's interpolate(scale_factor=2, mode="bilinear"), for height x width x channels."""
    for _ in range(2):
        edged = np.concatenate([image[:1], image, image[-1:]])
        doubled = np.stack([0.75 * image + 0.25 * edged[:-2], 0.75 * image + 0.25 * edged[2:]], axis=1)
        image = doubled.reshape(-1, *image.shape[1:]).swapaxes(0, 1)
    return image
