"""The room that a card has for a kernel's stack, statics and code."""

from xbench.emu.toolchain.binary import Binary
from xbench.emu.toolchain.recipe import Recipe
from xbench.errors import CompileError
from xbench.hardware import ttnn_words
from xbench.hardware.arch import KIB
from xbench.hardware.tensors import round_up

# The firmware's variables, as in the firmware that comes with ttnn: a few of its own, then tables by CB and by bank.
_OF_COMPUTE_FIRMWARE, _OF_OTHER_FIRMWARE = 32, 112
_PER_CB, _PER_BANK = 32, 8
_STACK_ALIGNMENT = 16


def ram_left(recipe: Recipe) -> int:
    """What the firmware leaves of the processor's RAM, for a kernel's statics and stack."""
    cbs = 0 if recipe.processor == "math" else recipe.arch.max_cbs * _PER_CB
    if recipe.computes:
        return recipe.arch.ram_bytes // 2 - _OF_COMPUTE_FIRMWARE - cbs
    banks = (recipe.dram_banks + recipe.l1_banks) * _PER_BANK
    return recipe.arch.ram_bytes - round_up(_OF_OTHER_FIRMWARE + cbs + banks, _STACK_ALIGNMENT)


def check_fit(kernel: str, recipe: Recipe, binary: Binary) -> None:
    arch = recipe.arch
    about = f"{ttnn_words.build_failed(kernel, recipe.processor)}\nkernel '{kernel}' does not fit {arch.label}"
    if binary.stack_bytes <= 0:
        who = f"the {recipe.processor} thread" if recipe.computes else recipe.processor.upper()
        raise CompileError(
            f"{about}: its statics and constant tables take {len(binary.ram) - binary.stack_bytes:,} bytes, "
            f"and the firmware leaves {who} {len(binary.ram):,} bytes of RAM for those and its stack"
        )
    limit = arch.ncrisc_code_bytes if recipe.processor == "ncrisc" else None
    if limit and binary.instruction_bytes > limit:
        raise CompileError(
            f"{about}: it has {binary.instruction_bytes:,} bytes of instructions, "
            f"and NCRISC runs from {limit // KIB} KiB"
        )
