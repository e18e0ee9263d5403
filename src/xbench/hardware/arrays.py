"""Tensors' values on the host: numpy arrays of the logical shape."""

from typing import Any

import numpy as np

from xbench.hardware.tensors import BFLOAT8_BLOCK, DType, TensorSpec

# What unwritten memory holds. As float32 and as two bfloat16 it is NaN, so it cannot pass a tolerance.
POISON_WORD = 0xFFDEFFAD
# bfloat8_b has no NaN, so its poison is a value that no real result comes near.
BFLOAT8_POISON = -(2.0**120)
BFLOAT8_MANTISSA_BITS = 7


def numpy_dtype(dtype: DType) -> np.dtype[Any]:
    """bfloat8_b is held as the float32 values that it stands for."""
    if dtype == "bfloat16":
        from ml_dtypes import bfloat16  # over half a second with numpy 2, so only for those who need it

        return np.dtype(bfloat16)
    return np.dtype("float32" if dtype == "bfloat8_b" else dtype)


def is_float(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "f" or dtype.type.__name__ == "bfloat16"


def as_numpy(value: Any) -> np.ndarray:
    """An array from whatever a formula gave, torch tensors included, without importing torch."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        if str(value.dtype) == "torch.bfloat16":
            return value.float().numpy().astype(numpy_dtype("bfloat16"))
        return value.numpy()
    return np.asarray(value)


def poison(spec: TensorSpec) -> np.ndarray:
    dtype = numpy_dtype(spec.dtype)
    if spec.dtype == "bfloat8_b":
        return np.full(spec.shape, BFLOAT8_POISON, dtype)
    return np.full(spec.shape, np.array([POISON_WORD], "<u4").view(dtype)[0], dtype)


def round_to_bfloat8(values: np.ndarray) -> np.ndarray:
    """The nearest values that bfloat8_b holds exactly, so that every device stores the same ones."""
    width = values.shape[-1]
    padded = np.pad(values.astype(np.float32), [(0, 0)] * (values.ndim - 1) + [(0, -width % BFLOAT8_BLOCK)])
    blocks = padded.reshape(-1, BFLOAT8_BLOCK).astype(np.float64)
    _, exponent = np.frexp(np.abs(blocks).max(axis=1, keepdims=True))
    step = np.ldexp(1.0, exponent - BFLOAT8_MANTISSA_BITS)
    largest = 2**BFLOAT8_MANTISSA_BITS - 1
    rounded = np.clip(np.rint(blocks / step), -largest, largest) * step + 0.0  # adding 0 drops the sign of -0
    rounded[np.abs(rounded) < np.finfo(np.float32).tiny] = 0  # devices flush denormals
    return rounded.reshape(padded.shape)[..., :width].astype(np.float32)
