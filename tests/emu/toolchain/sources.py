"""Builds kernels from text."""

import os
import shutil

from xbench.emu.model.chip import CHIPS
from xbench.emu.toolchain import build, builder, tt_metal
from xbench.hardware.program import READER, Kernel
from xbench.hardware.tensors import Core

INFO = CHIPS["p150"].info()
PINNED = tt_metal.find("pinned")
CORES = (Core(0, 0),)
CODE_BASE = 0x1000_0000
TRAP_OPCODE = 0x0B


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def linked_tree(root, changed=None):
    """The pinned tree, but for the files in `changed`, which has a function of each one's text."""
    shutil.copytree(PINNED.root, root, copy_function=os.symlink, ignore=shutil.ignore_patterns("ttnn", "*quasar*"))
    (root / "ttnn").mkdir()
    for name, change in (changed or {}).items():
        text = change((root / name).read_text())
        (root / name).unlink()
        (root / name).write_text(text)
    return tt_metal.find(root)


def kernel(root, source="k/main.cpp", digest="", config=READER, **fields):
    return Kernel("k", root / source, digest, config, CORES, include_paths=(root,), root=root, **fields)


def build_afresh(root, info=INFO, cbs=(), tree=PINNED, thread=0, **fields):
    """As a new process would: from the cache on disk, or else the compiler."""
    builder._build.cache_clear()
    return build(kernel(root, **fields), info, cbs, tree)[thread]


def build_text(root, text, **fields):
    write(root, {"k/main.cpp": text})
    return build_afresh(root, **fields)


def words(binary):
    """Those of its instructions, by address."""
    places = range(0, binary.instruction_bytes, 4)
    return {CODE_BASE + at: int.from_bytes(binary.code[at : at + 4], "little") for at in places}


def traps(binary):
    """The address of each trap, less the one that ends the kernel."""
    return [address for address, word in words(binary).items() if word & 0x707F == TRAP_OPCODE and word >> 25]
