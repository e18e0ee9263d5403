"""From a Kernel to a Binary, by way of the memo, the cache on disk, or the compiler."""

import functools
import os
import re
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from xbench.emu.toolchain import cache, includes, messages, overlay, zig
from xbench.emu.toolchain.binary import Binary
from xbench.emu.toolchain.recipe import PROLOGUE, Recipe
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.errors import CompileError, MachineFailure
from xbench.hardware.arch import KIB
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import CircularBuffer, Kernel, Program

# Enough for the kernels of neighbouring points, and few enough that a long sweep's memory stays flat.
_MEMO_SIZE = 256
_MOST_COMPILERS = 5
_IN_ASSEMBLY = re.compile(r"inline asm|constraint '")


def build(kernel: Kernel, info: DeviceInfo, cbs: Sequence[CircularBuffer], tree: TtMetal) -> tuple[Binary, ...]:
    """One binary, or for compute those of unpack, math and pack. The formats of `cbs` are compiled in."""
    return _build_all([kernel], info, cbs, tree)[0]


def build_all(program: Program, info: DeviceInfo, tree: TtMetal) -> list[tuple[Binary, ...]]:
    """The program's kernels, compiled at once. Of several failures, the first kernel's is raised."""
    return _build_all(program.kernels, info, program.cbs, tree)


def _build_all(
    kernels: Sequence[Kernel], info: DeviceInfo, cbs: Sequence[CircularBuffer], tree: TtMetal
) -> list[tuple[Binary, ...]]:
    includes.require_usable(tree, info.arch.name)
    recipes = [Recipe.all_of(kernel, info, cbs, tree) for kernel in kernels]
    with ThreadPoolExecutor(_MOST_COMPILERS) as pool:
        try:
            builds = [{recipe: pool.submit(_build, recipe) for recipe in each} for each in recipes]
            return [
                tuple(_checked(kernel.name, recipe, build) for recipe, build in its_builds.items())
                for kernel, its_builds in zip(kernels, builds, strict=True)
            ]
        except (CompileError, MachineFailure):
            raise
        except BaseException:
            # A timeout or Ctrl-C must not wait for the compilers.
            pool.shutdown(wait=False, cancel_futures=True)
            zig.stop_tools()
            raise


def _checked(kernel: str, recipe: Recipe, build: Future[Binary]) -> Binary:
    try:
        binary = build.result()
    except zig.ToolFailed as failure:
        # A worker's standard output is the run's log.
        print(f"The compiler's output for kernel '{kernel}' ({recipe.processor}):\n{failure}", flush=True)
        raise CompileError(messages.explain(str(failure), kernel, recipe)) from None
    except OSError as error:
        raise MachineFailure(
            f"kernel '{kernel}' cannot be built: {error}. "
            f"The kernel cache is {cache.folder()}; XBENCH_CACHE names another folder."
        ) from None
    _check_fit(kernel, recipe, binary)
    return binary


@functools.lru_cache(maxsize=_MEMO_SIZE)
def _build(recipe: Recipe) -> Binary:
    headers, generated, flags = includes.precompiled(recipe), recipe.generated(), includes.kernel_flags(recipe)
    key = cache.digest(headers.digest, recipe.digest, *flags, *recipe.linker_options, *generated.values())
    if (entry := cache.load(key, recipe.root)) is None:
        with cache.scratch() as work:
            # They seem to lie in the root, so that the kernel's path is taken from there.
            overlay.write({Path(name): text for name, text in generated.items()}, work / "generated")
            inputs = [
                "-include-pch",
                headers.file(),
                *headers.flags,
                *flags,
                overlay.flag(work / "generated"),
                "-idirafter.",
            ]
            inputs += ["-include", PROLOGUE, zig.HERE / "entry.cpp"]
            outputs = ["-MD", "-MT", "kernel", "-MF", work / "rule", "-o", work / "kernel.bc"]
            zig.clang([*zig.TO_BITCODE, *inputs, *outputs], recipe.root)
            try:
                zig.link(work / "kernel.bc", recipe.linker_options, work / "kernel.elf")
            except zig.ToolFailed as failure:
                # The linker cannot say on which line an instruction is wrong, and the compiler alone can.
                if _IN_ASSEMBLY.search(str(failure)):
                    zig.clang(["-c", *inputs, *recipe.tuning, "-o", os.devnull], recipe.root)
                raise
            sources = [name for name in includes.sources_in(work / "rule") if Path(name).name not in generated]
            entry = cache.store(key, (work / "kernel.elf").read_bytes(), recipe.root, sources, work)
    return Binary(entry.content, recipe.portable(recipe.source))


def _check_fit(kernel: str, recipe: Recipe, binary: Binary) -> None:
    arch = recipe.arch
    about = f"kernel '{kernel}' does not fit {arch.label}"
    who, ram_bytes = ("a compute thread", arch.ram_bytes // 2) if recipe.computes else ("a processor", arch.ram_bytes)
    if (statics := len(binary.ram) - binary.stack_bytes) >= ram_bytes:
        raise CompileError(
            f"{about}: its statics and constant tables take {statics:,} bytes, "
            f"and {who} has {ram_bytes // KIB} KiB of RAM for those and its stack"
        )
    limit = arch.ncrisc_code_bytes if recipe.processor == "ncrisc" else None
    if limit and binary.instruction_bytes > limit:
        raise CompileError(
            f"{about}: it has {binary.instruction_bytes:,} bytes of instructions, "
            f"and NCRISC runs from {limit // KIB} KiB"
        )
