"""Random bytes that make telling values in each format."""

import numpy as np

from tests.emu.tensix.assembler import BFLOAT16, FLOAT16, FLOAT32, bits_of

# The least exponent, and how many there are from there.
LONG_EXPONENTS = [(124, 6)] * 5 + [(127, 1), (112, 32), (96, 64), (0, 256), (0, 8), (56, 16), (186, 12), (250, 6)]
SHORT_EXPONENTS = [(12, 6)] * 3 + [(15, 1), (0, 32), (0, 10), (22, 10)]


def noise(asm, count, dtype):
    return np.frombuffer(asm.random.randbytes(count * np.dtype(dtype).itemsize), dtype).astype(np.int64)


def exponents(asm, count, choices=LONG_EXPONENTS):
    least, span = asm.one_of(*choices)
    return least + noise(asm, count, np.uint8) % span


def values(asm, format, count):
    """Without the exponents of a block format."""
    if format not in (FLOAT32, BFLOAT16, FLOAT16):
        return asm.random.randbytes(-(-count * bits_of(format) // 8))
    width, choices, top = (16, SHORT_EXPONENTS, 31) if format == FLOAT16 else (bits_of(format), LONG_EXPONENTS, 255)
    places, dtype = width - 1 - top.bit_length(), f"<u{width // 8}"
    # Short mantissas make ties, and sums that cancel.
    kept = -1 << asm.one_of(0, 0, 0, places - 7, places - 2) & ~(top << places)
    words = noise(asm, count, dtype) & kept | exponents(asm, count, choices) << places
    sizes = np.array([0, 0, 1 << places - 1, top << places, (top << places) - 1, (1 << width - 1) - 1])
    special = sizes[noise(asm, count, np.uint8) % asm.one_of(2, 3, 6)] | words & 1 << width - 1
    return np.where(noise(asm, count, np.uint8) < asm.one_of(0, 0, 2, 30, 200), special, words).astype(dtype).tobytes()
