"""A tensor's values as the bytes in each of its banks, and back. All padding is zero."""

import math

import numpy as np

from xbench.hardware.arrays import BFLOAT8_MANTISSA_BITS, numpy_dtype
from xbench.hardware.banks import in_pages, shard_grid, spread
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.tensors import BFLOAT8_BLOCK, TILE_SIDE, TILE_VALUES, TensorSpec, round_up

FACE_SIDE = 16
BLOCKS_PER_TILE = TILE_VALUES // BFLOAT8_BLOCK
BFLOAT8_SIGN = 1 << BFLOAT8_MANTISSA_BITS
# A bfloat8_b value is its mantissa times 2 ** (exponent - this): float32's bias, and six binary places.
BFLOAT8_SCALE_BIAS = 127 + BFLOAT8_MANTISSA_BITS - 1


def to_banks(spec: TensorSpec, info: DeviceInfo, values: np.ndarray) -> np.ndarray:
    """Bytes from the tensor's address on: row i is for `spread(spec, info).banks[i]`. It may be a view of `values`."""
    banks, slots, stride = spread(spec, info)
    pages = to_pages(spec, values)
    image: np.ndarray
    if spec.sharding:
        down, across = shard_grid(spec, spec.sharding)
        rows, columns = in_pages(spec, spec.sharding.shape)
        grid = _pad(pages.reshape(*in_pages(spec, spec.matrix), -1), (down * rows, across * columns, stride))
        image = grid.reshape(down, rows, across, columns * stride).swapaxes(1, 2)
    else:
        image = _pad(pages, (slots * len(banks), stride)).reshape(slots, len(banks), stride).swapaxes(0, 1)
    return np.ascontiguousarray(image).reshape(len(banks), slots * stride)


def from_banks(spec: TensorSpec, info: DeviceInfo, image: np.ndarray) -> np.ndarray:
    """The inverse of `to_banks`. The result may be a view of `image`."""
    banks, slots, stride = spread(spec, info)
    if spec.sharding:
        down, across = shard_grid(spec, spec.sharding)
        rows, columns = in_pages(spec, spec.sharding.shape)
        grid = image.reshape(down, across, rows, columns, stride).swapaxes(1, 2).reshape(down * rows, -1, stride)
        used_rows, used_columns = in_pages(spec, spec.matrix)
        pages = grid[:used_rows, :used_columns].reshape(-1, stride)
    else:
        pages = image.reshape(len(banks), slots, stride).swapaxes(0, 1).reshape(-1, stride)[: spec.pages]
    return from_pages(spec, pages[:, : spec.page_bytes])


def to_pages(spec: TensorSpec, values: np.ndarray) -> np.ndarray:
    """`spec.pages` rows of `spec.page_bytes` bytes."""
    planes = np.asarray(values, numpy_dtype(spec.dtype)).reshape(_planes_shape(spec))
    planes = _pad(planes, _padded_planes_shape(spec))
    if spec.layout == "tile":
        # Rows split into tile, face and row; columns likewise. A tile is stored face by face.
        split = planes.reshape(-1, 2, FACE_SIDE, planes.shape[2] // TILE_SIDE, 2, FACE_SIDE)
        planes = split.transpose(0, 3, 1, 4, 2, 5)
    ordered = np.ascontiguousarray(planes)
    if spec.dtype == "bfloat8_b":
        return _encode_bfloat8(ordered.reshape(-1, BLOCKS_PER_TILE, BFLOAT8_BLOCK))
    return ordered.view(np.uint8).reshape(-1, spec.page_bytes)


def from_pages(spec: TensorSpec, pages: np.ndarray) -> np.ndarray:
    """The inverse of `to_pages`."""
    pages = np.ascontiguousarray(pages)
    values = _decode_bfloat8(pages) if spec.dtype == "bfloat8_b" else pages.view(numpy_dtype(spec.dtype))
    padded_shape = _padded_planes_shape(spec)
    if spec.layout == "tile":
        split = values.reshape(-1, padded_shape[2] // TILE_SIDE, 2, 2, FACE_SIDE, FACE_SIDE)
        values = split.transpose(0, 2, 4, 1, 3, 5)
    _, rows, columns = _planes_shape(spec)
    return np.ascontiguousarray(values.reshape(padded_shape)[:, :rows, :columns]).reshape(spec.shape)


def _planes_shape(spec: TensorSpec) -> tuple[int, int, int]:
    *leading, rows, columns = (1, *spec.shape)
    return math.prod(leading), rows, columns


def _padded_planes_shape(spec: TensorSpec) -> tuple[int, int, int]:
    planes, rows, columns = _planes_shape(spec)
    height, width = spec.page_shape
    return planes, round_up(rows, height), round_up(columns, width)


def _pad(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """np.pad alone would take longer than all the rest does for a small tensor."""
    if array.shape == shape:
        return array
    padded = np.zeros(shape, array.dtype)
    padded[tuple(map(slice, array.shape))] = array
    return padded


def _encode_bfloat8(blocks: np.ndarray) -> np.ndarray:
    """A tile is the exponent of each block's largest value, then every value's sign and mantissa."""
    magnitudes = np.abs(blocks)
    exponents = (magnitudes.view(np.int32) >> 23).max(axis=2, keepdims=True)
    steps = np.rint(np.ldexp(magnitudes, BFLOAT8_SCALE_BIAS - exponents))
    mantissas = np.fmin(steps, BFLOAT8_SIGN - 1).astype(np.uint8)
    mantissas[magnitudes < np.finfo(np.float32).tiny] = 0
    mantissas |= ((blocks < 0) & (mantissas > 0)) * np.uint8(BFLOAT8_SIGN)
    return np.concatenate([exponents[..., 0].astype(np.uint8), mantissas.reshape(-1, TILE_VALUES)], axis=1)


def _decode_bfloat8(pages: np.ndarray) -> np.ndarray:
    exponents = pages[:, :BLOCKS_PER_TILE, None].astype(np.int32)
    codes = pages[:, BLOCKS_PER_TILE:].reshape(-1, BLOCKS_PER_TILE, BFLOAT8_BLOCK)
    with np.errstate(over="ignore"):  # memory that a kernel filled with anything at all
        values = np.ldexp((codes & BFLOAT8_SIGN - 1).astype(np.float32), exponents - BFLOAT8_SCALE_BIAS)
    return np.where(codes & BFLOAT8_SIGN, -values, values)
