"""Tensors' values on the host: numpy arrays of the logical shape."""

import math
from typing import Any

import numpy as np

from xbench.hardware.dtypes import BLOCK_VALUES, DTYPES, FACE_SIDE, FULL_TILE, DType, Tile
from xbench.hardware.tensors import TensorSpec

# What unwritten memory holds. As float32 and as two bfloat16 it is NaN, so it cannot pass a tolerance.
POISON_WORD = 0xFFDEFFAD
# Block formats have no NaN, so their poison is a value that no real result comes near.
BLOCK_POISON = -(2.0**120)
_FROM_ML_DTYPES = ("bfloat16", "float8_e4m3fn")


def numpy_dtype(dtype: DType) -> np.dtype[Any]:
    """A block format is held as the float32 values that it stands for."""
    if (name := DTYPES[dtype].host) in _FROM_ML_DTYPES:
        import ml_dtypes  # only for those who need it

        return np.dtype(getattr(ml_dtypes, name))
    return np.dtype(name)


def is_float(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "f" or dtype.type.__name__ in _FROM_ML_DTYPES


def as_numpy(value: Any) -> np.ndarray:
    """An array from whatever a formula gave, torch tensors included, without importing torch."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        if str(value.dtype) == "torch.bfloat16":
            return value.float().numpy().astype(numpy_dtype("bfloat16"))
        return value.numpy()
    return np.asarray(value)


def as_bits(values: np.ndarray) -> np.ndarray:
    """A view in which NaNs compare equal, and the two zeros do not."""
    return values.view(f"u{values.itemsize}")


def poison_value(dtype: DType) -> np.generic:
    if DTYPES[dtype].is_block:
        return np.float32(BLOCK_POISON)
    value: np.generic = np.array([POISON_WORD], "<u4").view(numpy_dtype(dtype))[0]
    return value


def poison(spec: TensorSpec) -> np.ndarray:
    """A read-only view of one value."""
    return np.broadcast_to(poison_value(spec.dtype), spec.shape)


def round_to_blocks(values: np.ndarray, dtype: DType, tile: Tile = FULL_TILE) -> np.ndarray:
    """The nearest values that a block format holds exactly, so that every device stores the same ones."""
    if tile.transpose:
        matrix = values.reshape(values.shape if values.ndim > 1 else (1, -1))
        return _round_rows(matrix.swapaxes(-1, -2), dtype).swapaxes(-1, -2).reshape(values.shape)
    return _round_rows(values, dtype)


def _round_rows(values: np.ndarray, dtype: DType) -> np.ndarray:
    mantissa_bits, width = DTYPES[dtype].bits - 1, values.shape[-1]
    padded = np.pad(values.astype(np.float32), [(0, 0)] * (values.ndim - 1) + [(0, -width % FACE_SIDE)])
    blocks = padded.reshape(-1, BLOCK_VALUES).astype(np.float64)
    _, exponent = np.frexp(np.abs(blocks).max(axis=1, keepdims=True))
    step = np.ldexp(1.0, exponent - mantissa_bits)
    largest = 2**mantissa_bits - 1
    rounded = np.clip(np.rint(blocks / step), -largest, largest) * step + 0.0  # adding 0 drops the sign of -0
    rounded[np.abs(rounded) < np.finfo(np.float32).tiny] = 0  # devices flush denormals
    return rounded.reshape(padded.shape)[..., :width].astype(np.float32)


def differ(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A mask, in which a NaN equals any other."""
    with np.errstate(all="ignore"):
        return np.asarray((a != b) & ((a == a) | (b == b)))


def cropped(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Without the padding. `values` may have other leading dimensions, as they do under a view."""
    *leading, rows, columns = (1, 1, *shape)
    return values.reshape(math.prod(leading), -1, values.shape[-1])[:, :rows, :columns].reshape(shape)
