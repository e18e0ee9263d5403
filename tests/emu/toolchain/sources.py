"""Builds kernels from text."""

from xbench.emu.model.chip import CHIPS
from xbench.emu.toolchain import build, builder
from xbench.hardware.program import READER, Kernel
from xbench.hardware.tensors import Core

INFO = CHIPS["p150"].info()
CORES = (Core(0, 0),)
CODE_BASE = 0x1000_0000
TRAP_OPCODE = 0x0B


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def kernel(root, source="k/main.cpp", digest="", config=READER, **fields):
    return Kernel("k", root / source, digest, config, CORES, include_paths=(root,), root=root, **fields)


def build_afresh(root, info=INFO, cbs=(), tt_metal=None, **fields):
    """As a new process would: from the cache on disk, or else the compiler."""
    builder._build.cache_clear()
    return build(kernel(root, **fields), info, cbs, tt_metal)


def build_text(root, text, **fields):
    write(root, {"k/main.cpp": text})
    return build_afresh(root, **fields)


def traps(binary):
    """The address of each trap, less the one that ends the kernel."""
    words = [int.from_bytes(binary.code[at : at + 4], "little") for at in range(0, len(binary.code), 4)]
    return [CODE_BASE + 4 * at for at, word in enumerate(words) if word & 0xFFFFF == TRAP_OPCODE and word >> 20]
