"""The room that a card has for a kernel's stack and statics."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from xbench.emu.toolchain.binary import Binary
from xbench.emu.toolchain.recipe import Recipe
from xbench.emu.toolchain.zig import LIBRARY_PREFIX
from xbench.errors import CompileError
from xbench.hardware import ttnn_words
from xbench.hardware.tensors import round_up

# The firmware's variables, as in the firmware that comes with ttnn: a few of its own, then tables by CB and by bank.
_OF_COMPUTE_FIRMWARE, _OF_OTHER_FIRMWARE = 32, 112
_PER_CB, _PER_BANK = 32, 8
_STACK_ALIGNMENT = 16
# ttnn refuses a kernel whose statics leave less than this, as in dev_mem_map.h.
_LEAST_STACK = {"brisc": 256, "ncrisc": 256, "unpack": 192, "math": 192, "pack": 256}
_OUR_STATICS = 32  # at most, from runtime.cpp and kernel.ld
_SLOT = re.compile(r"- Size: +'(\d+)'((?:\n  - (?!Offset).*)*)")
_VARIABLE = re.compile(r"DataLoc: +['\"]?(\w+) @ (.+:\d+)")


class Local(NamedTuple):
    size: int
    name: str
    place: str


def ram_left(recipe: Recipe) -> int:
    """What the firmware leaves of the processor's RAM, for a kernel's statics and stack."""
    cbs = 0 if recipe.processor == "math" else recipe.arch.max_cbs * _PER_CB
    if recipe.computes:
        return recipe.arch.ram_bytes // 2 - _OF_COMPUTE_FIRMWARE - cbs
    banks = (recipe.dram_banks + recipe.l1_banks) * _PER_BANK
    return recipe.arch.ram_bytes - round_up(_OF_OTHER_FIRMWARE + cbs + banks, _STACK_ALIGNMENT)


def check_fit(kernel: str, recipe: Recipe, binary: Binary) -> None:
    room, least = len(binary.ram), _LEAST_STACK[recipe.processor]
    if binary.stack_bytes + _OUR_STATICS < least:
        who = f"the {recipe.processor} thread" if recipe.computes else recipe.processor.upper()
        raise CompileError(
            f"{ttnn_words.build_failed(kernel, recipe.processor)}\n"
            f"kernel '{kernel}' does not fit {recipe.arch.label}: its statics and constant tables take "
            f"{room - binary.stack_bytes:,} bytes, and {who} has {room - least:,} beside the firmware and a stack. "
            "Keep large arrays in a CB."
        )


def locals_in(remarks: str) -> Iterator[Local]:
    """The kernel's own variables, from LLVM's remarks on the layout of frames."""
    for size, about in _SLOT.findall(remarks):
        for name, place in _VARIABLE.findall(about):
            if not place.startswith(LIBRARY_PREFIX):
                yield Local(int(size), name, os.path.normpath(place))
