"""Keeping the arrays of failed checks, so that the user can look at more than the first wrong value."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from xbench.hardware.arrays import is_float
from xbench.measuring.outcome import Outcome

# A long sweep of a broken kernel must not fill the disk that its rows go to.
MAX_RUN_BYTES = 2**30


def save_mismatch(arrays: Mapping[str, tuple[Any, Any]], path: Path, outcome: Outcome) -> None:
    """The first failed check's are `actual` and `expect`; those of any other have its name and a dot in front."""
    named: dict[str, Any] = {}
    for number, (check, pair) in enumerate(arrays.items()):
        prefix = f"{check}." if number else ""
        named |= {f"{prefix}actual": _portable(pair[0]), f"{prefix}expect": _portable(pair[1])}
    if sum(file.stat().st_size for file in path.parent.glob("*.npz")) >= MAX_RUN_BYTES:
        outcome.note(f"No more arrays of mismatches are saved: this run's have reached {MAX_RUN_BYTES >> 30} GiB.")
        return
    try:
        np.savez(path, **named)
    except OSError as error:
        path.unlink(missing_ok=True)
        outcome.note(f"The arrays of the mismatch cannot be saved: {error.strerror}.")
    else:
        outcome.files["mismatch"] = path


def _portable(array: np.ndarray) -> np.ndarray:
    """numpy by itself cannot read bfloat16 back."""
    return (
        array.astype(np.float32) if is_float(array.dtype) and not issubclass(array.dtype.type, np.floating) else array
    )
