"""Changes to the text of a tree's headers, where clang refuses what Tenstorrent's GCC takes."""

from xbench.emu.toolchain.overlay import Edit

EDITS: tuple[Edit, ...] = ()
