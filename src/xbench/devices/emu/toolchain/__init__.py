"""Compiles kernels for the emulator, with the clang in the ziglang package."""

from xbench.devices.emu.toolchain.binary import Binary
from xbench.devices.emu.toolchain.builder import build

__all__ = ["Binary", "build"]
