"""Compiles kernels for the emulator, with the clang in the ziglang package."""

from xbench.emu.toolchain.binary import Binary
from xbench.emu.toolchain.builder import build, build_all, build_as_small_as_a_card, largest_local, own_lines

__all__ = ["Binary", "build", "build_all", "build_as_small_as_a_card", "largest_local", "own_lines"]
