"""What the kernel should give."""

import numpy as np


def reference(values: np.ndarray, addend: int) -> np.ndarray:
    return values + np.uint32(addend % 2**32)
