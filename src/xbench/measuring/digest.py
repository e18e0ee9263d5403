"""A hash of what a launch produced, by which two rounds are bit-identical or not."""

import hashlib

import numpy as np

from xbench.digests import DIGEST_LENGTH
from xbench.hardware.arrays import as_bits, is_float

PIECE = 1 << 18


def output_digest(arrays: list[np.ndarray]) -> str | None:
    digest = hashlib.sha256()
    for data in arrays:
        digest.update(f"{data.dtype}{data.shape}".encode())
        flat = data.reshape(-1)
        for piece in (flat[start : start + PIECE] for start in range(0, flat.size, PIECE)):
            if is_float(data.dtype):
                with np.errstate(invalid="ignore"):  # devices need not keep a NaN's bits
                    piece = np.where(np.isnan(piece), data.dtype.type("nan"), piece)
            digest.update(as_bits(piece).tobytes())
    return digest.hexdigest()[:DIGEST_LENGTH] if arrays else None
