"""Reads a check's `part`: which values count."""

from typing import Any

import numpy as np

from xbench.hardware.arrays import as_numpy


def read_part(part: Any, shape: tuple[int, ...]) -> np.ndarray:
    """A mask of that shape."""
    mask = np.zeros(shape, bool)
    try:
        index = tuple(map(_as_index, part)) if isinstance(part, tuple) and _has_slices(part) else _as_index(part)
        if isinstance(index, np.ndarray) and index.dtype == bool and index.shape != shape[: index.ndim]:
            return np.broadcast_to(index, shape)
        mask[index] = True
    except (IndexError, TypeError, ValueError) as error:
        raise ValueError(
            f"must be a mask or an index, such as np.s_[:, :8], for shape {list(shape)}: {error}."
        ) from None
    return mask


def _has_slices(part: tuple[Any, ...]) -> bool:
    """Otherwise it lists coordinates, as np.nonzero does, and those may well be all 0 or 1."""
    return len(part) == 1 or any(isinstance(item, slice) or item is Ellipsis for item in part)


def _as_index(item: Any) -> Any:
    """numpy takes a mask of integers for positions, so that one of ones would mean row 1 alone."""
    if not (isinstance(item, list | np.ndarray) or hasattr(item, "detach")):
        return item
    array = as_numpy(item)
    if array.size == 0:
        return item
    if array.dtype.kind not in "iu":
        return array
    distinct = np.unique(array)
    repeats_itself = len(distinct) < array.size or array.ndim > 1
    return array != 0 if repeats_itself and np.count_nonzero(distinct) <= 1 else array
