"""The traps in the LLK that tell the checks what a compute kernel means to do."""

from xbench.emu.toolchain.overlay import Edit

EDITS: tuple[Edit, ...] = ()
