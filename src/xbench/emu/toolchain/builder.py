"""From a Kernel to a Binary, by way of the memo, the cache on disk, or the compiler."""

import functools
import os
import re
from collections.abc import Sequence
from pathlib import Path

from xbench.emu.toolchain import cache, messages, zig
from xbench.emu.toolchain.binary import Binary
from xbench.emu.toolchain.recipe import Recipe
from xbench.errors import CompileError
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import CircularBuffer, Kernel

# Enough for the kernels of neighbouring points, and few enough that a long sweep's memory stays flat.
_MEMO_SIZE = 128


def build(kernel: Kernel, info: DeviceInfo, cbs: Sequence[CircularBuffer] = ()) -> Binary:
    """`cbs` are the program's: their formats are compile-time constants of the kernel API."""
    recipe = Recipe.of(kernel, info, cbs)
    try:
        return _build(recipe)
    except zig.ToolFailed as failure:
        raise CompileError(messages.explain(str(failure), kernel.name, recipe)) from None
    except OSError as error:
        raise CompileError(
            f"kernel '{kernel.name}' cannot be built: {error}. "
            f"The kernel cache is {cache.folder()}; XBENCH_CACHE names another folder."
        ) from None


@functools.lru_cache(maxsize=_MEMO_SIZE)
def _build(recipe: Recipe) -> Binary:
    source = recipe.portable(recipe.source)
    inputs = [*(f"-I{recipe.portable(path)}" for path in recipe.include_paths), "-include", source]
    prologue = recipe.prologue()
    key = cache.digest(zig.identity(), recipe.digest, prologue, *inputs)
    if (elf := cache.load(key, recipe.root)) is None:
        with cache.scratch() as work:
            (work / "prologue.h").write_text(prologue, encoding="utf-8")
            outputs = ["-MMD", "-MT", "kernel", "-MF", work / "kernel.d", "-o", work / "kernel.o"]
            zig.compile_kernel(
                ["-c", "-include", work / "prologue.h", *inputs, zig.HERE / "entry.cpp", *outputs], recipe.root
            )
            zig.link(work / "kernel.o", work / "kernel.elf")
            elf = (work / "kernel.elf").read_bytes()
            cache.store(key, elf, recipe.root, _own_sources(work / "kernel.d"), work)
    return Binary(elf, source)


def _own_sources(make_rule: Path) -> list[str]:
    """The kernel's files that the compiler read. Ours are part of the key already."""
    words = re.findall(r"(?:\\[ #]|\S)+", os.fsdecode(make_rule.read_bytes()).replace("\\\n", " "))[1:]
    names = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words)
    return [name for name in names if not any(map(Path(name).is_relative_to, zig.libraries()))]
