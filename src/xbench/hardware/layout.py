"""A tensor's values as the bytes in each of its banks, and back. All padding is zero."""

import math

import numpy as np

from xbench.hardware.arrays import numpy_dtype
from xbench.hardware.banks import in_pages, shard_grid, spread
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.dtypes import BLOCK_VALUES, DTYPES, Tile
from xbench.hardware.tensors import TensorSpec, round_up

EXPONENT_BIAS = 127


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
    planes: np.ndarray = np.asarray(values, numpy_dtype(spec.dtype)).reshape(_planes_shape(spec))
    planes = _pad(planes, _padded_planes_shape(spec))
    if spec.layout == "tile":
        shape, order = _split(spec.tile, planes.shape[2])
        planes = planes.reshape(shape).transpose(order)
    ordered = np.ascontiguousarray(planes)
    if (form := DTYPES[spec.dtype]).is_block:
        return _encode_blocks(ordered, form.bits, spec.tile)
    return ordered.view(np.uint8).reshape(-1, spec.page_bytes)


def from_pages(spec: TensorSpec, pages: np.ndarray) -> np.ndarray:
    """The inverse of `to_pages`."""
    pages, form = np.ascontiguousarray(pages), DTYPES[spec.dtype]
    values = _decode_blocks(pages, form.bits, spec.tile) if form.is_block else pages.view(numpy_dtype(spec.dtype))
    padded_shape = _padded_planes_shape(spec)
    if spec.layout == "tile":
        shape, order = _split(spec.tile, padded_shape[2])
        values = values.reshape([shape[axis] for axis in order]).transpose(np.argsort(order))
    _, rows, columns = _planes_shape(spec)
    return np.ascontiguousarray(values.reshape(padded_shape)[:, :rows, :columns]).reshape(spec.shape)


def _split(tile: Tile, columns: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Rows split into tile, face and row, and columns likewise; and the order in which those axes are stored."""
    face_rows, face_columns = tile.face
    shape = -1, tile.height // face_rows, face_rows, columns // tile.width, tile.width // face_columns, face_columns
    return shape, (0, 3, 4, 1, 5, 2) if tile.transpose else (0, 3, 1, 4, 2, 5)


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


def _encode_blocks(values: np.ndarray, bits: int, tile: Tile) -> np.ndarray:
    """A tile is the exponent of each block's largest value, then every value's sign and mantissa."""
    blocks, sign = values.reshape(-1, tile.values // BLOCK_VALUES, BLOCK_VALUES), 1 << bits - 1
    magnitudes = np.abs(blocks)
    exponents = (magnitudes.view(np.int32) >> 23).max(axis=2, keepdims=True)
    steps = np.rint(np.ldexp(magnitudes, _scale_bias(bits) - exponents))
    codes = np.fmin(steps, sign - 1).astype(np.uint8)
    codes[magnitudes < np.finfo(np.float32).tiny] = 0
    codes |= ((blocks < 0) & (codes > 0)) * np.uint8(sign)
    codes = codes.reshape(-1, tile.values)
    if bits == 4:
        codes = codes[:, ::2] | codes[:, 1::2] << 4
    return np.concatenate([_pad(exponents[..., 0].astype(np.uint8), (len(codes), tile.exponent_bytes)), codes], axis=1)


def _decode_blocks(pages: np.ndarray, bits: int, tile: Tile) -> np.ndarray:
    count, sign = tile.values // BLOCK_VALUES, 1 << bits - 1
    exponents, codes = pages[:, :count, None].astype(np.int32), pages[:, tile.exponent_bytes :]
    if bits == 4:
        codes = np.stack([codes & 15, codes >> 4], axis=2)
    codes = codes.reshape(-1, count, BLOCK_VALUES)
    with np.errstate(over="ignore"):  # memory that a kernel filled with anything at all
        values = np.ldexp((codes & sign - 1).astype(np.float32), exponents - _scale_bias(bits))
    return np.where(codes & sign, -values, values)


def _scale_bias(bits: int) -> int:
    """A value is its mantissa times 2 ** (exponent - this). The mantissa has one bit before the binary point."""
    return EXPONENT_BIAS + bits - 2
