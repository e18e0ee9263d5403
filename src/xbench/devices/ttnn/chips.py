"""Giving each worker one chip. Left alone, a process locks every chip that it can see."""

import os
from pathlib import Path

from xbench.errors import NoDevice

VISIBLE_VARIABLE = "TT_VISIBLE_DEVICES"
CACHE_VARIABLE = "TT_METAL_CACHE"
# ttnn numbers the chips that it sees from 0, and a worker sees one.
OWN_CHIP = 0


def confine_to(chip: int) -> None:
    """`chip` is always the machine's own number for it, which is also what a reset is aimed at."""
    visible = os.environ.get(VISIBLE_VARIABLE)
    if visible and str(chip) not in (entry.strip() for entry in visible.split(",")):
        raise NoDevice(
            f"{VISIBLE_VARIABLE} is '{visible}', which does not list chip {chip}. "
            "Set device.id to a chip number that it lists, or unset it."
        )
    os.environ[VISIBLE_VARIABLE] = str(chip)


def separate_kernel_cache(chip: int) -> None:
    """tt-metal asks that processes which run at once build their kernels in different folders."""
    if chip:
        os.environ[CACHE_VARIABLE] = str(kernel_cache() / f"chip-{chip}")


def kernel_cache() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or Path.home() / ".cache/tt-metal-cache").absolute()
