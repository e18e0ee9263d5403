"""The words of L1 that stamps use, and the source that makes a kernel fill them in.

A pad has a record for each of a core's five processors. A record is the whole clock just before the start (low, high),
the low word at the start, the low word at the end, and the whole clock just after the end. Two words follow, which
the host writes: a window of cycles, or 0, and the core's offset. With a window, kernels start as the next one begins.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from xbench.hardware.tensors import Core

PROCESSORS = ("brisc", "ncrisc", "trisc0", "trisc1", "trisc2")
RECORD_WORDS = 6
GATE = len(PROCESSORS) * RECORD_WORDS
PAD_WORDS = GATE + 2
PAD_BYTES = 4 * PAD_WORDS
WRAP = 2**32
FOLDER = Path(__file__).parent


class Pad(Protocol):
    """The same PAD_WORDS words in every core. Arrays have a row of uint32 for each of `cores`."""

    @property
    def address(self) -> int: ...

    def write(self, cores: Sequence[Core], words: np.ndarray) -> None: ...

    def read(self, cores: Sequence[Core]) -> np.ndarray: ...


def blank_pads(cores: Sequence[Core]) -> np.ndarray:
    return np.zeros((len(cores), PAD_WORDS), np.uint32)


def stamped_source(source: str, address: int) -> str:
    """`source` is a kernel's text, or a line that includes it."""
    return "\n".join(
        [
            f"#define XBENCH_STAMP_PAD {address:#x}",
            (FOLDER / "clock.h").read_text(),
            "#define kernel_main xbench_stamped_main",
            "#line 1",
            source,
            "",
            "#undef kernel_main",
            (FOLDER / "entry.h").read_text(),
        ]
    )


def whole_clock(words: np.ndarray) -> np.ndarray:
    """The counts that the last axis holds as a low and a high word."""
    return words[..., 0].astype(np.int64) + words[..., 1].astype(np.int64) * WRAP


def nearest_difference(cycles: np.ndarray) -> np.ndarray:
    """A difference of low words, which is known only modulo 2**32, as the number nearest to zero."""
    return (cycles.astype(np.int64) + WRAP // 2) % WRAP - WRAP // 2
