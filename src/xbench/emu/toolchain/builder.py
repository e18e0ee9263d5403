"""From a Kernel to a Binary, by way of the memo, the cache on disk, or the compiler."""

import functools
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from xbench.emu.toolchain import cache, includes, messages, zig
from xbench.emu.toolchain.binary import Binary
from xbench.emu.toolchain.recipe import Recipe
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.errors import CompileError, MachineFailure
from xbench.hardware.arch import KIB, Arch
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import CircularBuffer, DataMovement, Kernel, Program

# Enough for the kernels of neighbouring points, and few enough that a long sweep's memory stays flat.
_MEMO_SIZE = 128
_MOST_COMPILERS = 4


def build(
    kernel: Kernel, info: DeviceInfo, cbs: Sequence[CircularBuffer] = (), tt_metal: TtMetal | None = None
) -> Binary:
    """`cbs` are the program's: their formats are compile-time constants of the kernel API."""
    recipe = Recipe.of(kernel, info, cbs, tt_metal)
    try:
        binary = _build(recipe)
    except zig.ToolFailed as failure:
        # A worker's standard output is the run's log.
        print(f"The compiler's output for kernel '{kernel.name}':\n{failure}", flush=True)
        raise CompileError(messages.explain(str(failure), kernel.name, recipe)) from None
    except OSError as error:
        raise MachineFailure(
            f"kernel '{kernel.name}' cannot be built: {error}. "
            f"The kernel cache is {cache.folder()}; XBENCH_CACHE names another folder."
        ) from None
    _check_fit(kernel, binary, info.arch)
    return binary


def build_all(program: Program, info: DeviceInfo, tt_metal: TtMetal | None = None) -> list[Binary]:
    """The program's kernels, compiled at once. Of several failures, the first kernel's is raised."""
    with ThreadPoolExecutor(_MOST_COMPILERS) as pool:
        try:
            return list(pool.map(lambda kernel: build(kernel, info, program.cbs, tt_metal), program.kernels))
        except (CompileError, MachineFailure):
            raise
        except BaseException:
            # A timeout or Ctrl-C must not wait for the compilers.
            pool.shutdown(wait=False, cancel_futures=True)
            zig.stop_tools()
            raise


@functools.lru_cache(maxsize=_MEMO_SIZE)
def _build(recipe: Recipe) -> Binary:
    source = recipe.portable(recipe.source)
    try:
        entry = _load_or_compile(recipe)
    except zig.ToolFailed as failure:
        if recipe.tt_metal is None or recipe.tt_metal.chosen or not recipe.uses_llk:
            raise
        # Installing ttnn must not break a kernel that builds without it, as one with too few includes does.
        try:
            entry = _load_or_compile(recipe._replace(tt_metal=None))
        except zig.ToolFailed:
            raise failure from None
        return Binary(entry.elf, source, (messages.built_without_tree(str(failure), recipe), *entry.notes))
    return Binary(entry.elf, source, entry.notes)


def _load_or_compile(recipe: Recipe) -> cache.Cached:
    source = recipe.portable(recipe.source)
    inputs = [*recipe.optimisation, *(f"-I{recipe.portable(path)}" for path in recipe.include_paths)]
    prologue = recipe.prologue()
    tree = str(recipe.tt_metal.root) if recipe.tt_metal else ""
    key = cache.digest(zig.identity(), recipe.digest, prologue, *inputs, source, tree, includes.llk_digest(recipe))
    if (entry := cache.load(key, recipe.root)) is None:
        with cache.scratch() as work:
            (work / "prologue.h").write_text(prologue, encoding="utf-8")
            headers = ["-include-pch", includes.precompiled_header(recipe), *includes.search_flags(recipe)]
            sources = ["-include", work / "prologue.h", "-include", source, zig.HERE / "entry.cpp"]
            outputs = ["-MD", "-MT", "kernel", "-MF", work / "kernel.d", "-o", work / "kernel.o"]
            warnings = zig.clang(["-c", *inputs, *headers, *sources, *outputs], recipe.root)
            zig.link(work / "kernel.o", work / "kernel.elf")
            entry = cache.Cached((work / "kernel.elf").read_bytes(), messages.dropped_names(warnings, recipe))
            cache.store(key, entry, recipe.root, _sources(work / "kernel.d"), work)
    return entry


def _sources(make_rule: Path) -> list[str]:
    """The kernel's and tt-metal's files that the compiler read. Ours are part of the key already."""
    words = re.findall(r"(?:\\[ #]|\S)+", os.fsdecode(make_rule.read_bytes()).replace("\\\n", " "))[1:]
    names = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words)
    ours = tuple(f"{folder}{os.sep}" for folder in zig.libraries())
    return [name for name in names if not name.startswith(ours)]


def _check_fit(kernel: Kernel, binary: Binary, arch: Arch) -> None:
    if not isinstance(kernel.config, DataMovement):
        return
    about = f"kernel '{kernel.name}' does not fit {arch.label}"
    if (statics := len(binary.ram) - binary.stack_bytes) >= arch.ram_bytes:
        raise CompileError(
            f"{about}: its statics and constant tables take {statics:,} bytes, "
            f"and a processor has {arch.ram_bytes // KIB} KiB of RAM for those and its stack"
        )
    limit = arch.ncrisc_code_bytes if kernel.config.processor == "ncrisc" else None
    if limit and binary.instruction_bytes > limit:
        raise CompileError(
            f"{about}: it has {binary.instruction_bytes:,} bytes of instructions, "
            f"and NCRISC runs from {limit // KIB} KiB"
        )
