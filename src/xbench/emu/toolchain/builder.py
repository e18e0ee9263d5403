"""From a Kernel to a Binary, by way of the memo, the cache on disk, or the compiler."""

import functools
import json
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from weakref import WeakValueDictionary

from xbench.emu.places import with_source
from xbench.emu.toolchain import cache, card_warnings, includes, limits, messages, overlay, text_fixes, zig
from xbench.emu.toolchain.binary import Binary
from xbench.emu.toolchain.limits import Local
from xbench.emu.toolchain.recipe import PROLOGUE, Recipe
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.errors import CompileError, MachineFailure
from xbench.hardware import ttnn_words
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import CircularBuffer, Kernel, Program

# Enough for the kernels of neighbouring points, and few enough that a long sweep's memory stays flat.
_MEMO_SIZE = 256
_in_memo: WeakValueDictionary[Recipe, Binary] = WeakValueDictionary()
# A core has five processors, and a program may have more kinds of core.
_MOST_COMPILERS = max(5, len(os.sched_getaffinity(0)))
_LINE_MARKER = re.compile(r'^# (\d+) "(.+)".*\n', re.MULTILINE)
_IN_ASSEMBLY = re.compile(r"inline asm|constraint '")


def build(kernel: Kernel, info: DeviceInfo, cbs: Sequence[CircularBuffer], tree: TtMetal) -> tuple[Binary, ...]:
    """One binary, or for compute those of unpack, math and pack. The formats of `cbs` are compiled in."""
    return _build_all([kernel], info, cbs, tree)[0]


def build_all(program: Program, info: DeviceInfo, tree: TtMetal) -> list[tuple[Binary, ...]]:
    """The program's kernels, compiled at once. Of several failures, the first kernel's is raised."""
    return _build_all(program.kernels, info, program.cbs, tree)


def build_as_small_as_a_card(kernel: Kernel, program: Program, info: DeviceInfo, tree: TtMetal) -> list[Binary]:
    """With the compiler's own choice of what to inline. These are only to be measured."""
    return [_build(recipe._replace(inlines_all=False)) for recipe in Recipe.all_of(kernel, info, program.cbs, tree)]


def largest_local(kernel: Kernel, program: Program, info: DeviceInfo, tree: TtMetal, thread: int) -> Local | None:
    """Of the variables in the kernel's own files that are on its stack. That takes a build which describes them."""
    recipe = Recipe.all_of(kernel, info, program.cbs, tree)[thread]
    with cache.scratch() as work:
        _compile(recipe, [*_inputs(recipe, includes.precompiled(recipe), work), "-g"], work)
        remarks = ["--opt-remarks-filename", str(work / "frames"), "-mllvm=-pass-remarks-analysis=stack-frame-layout"]
        zig.link(work / "kernel.bc", [*recipe.linker_options, *remarks], work / "kernel.elf")
        return max(limits.locals_in((work / "frames").read_text(errors="replace")), default=None)


def own_lines(
    kernel: Kernel, info: DeviceInfo, cbs: Sequence[CircularBuffer], tree: TtMetal
) -> list[list[tuple[str, str]]]:
    """For each of its binaries: every file:line of its own files, with the text that the preprocessor makes of it."""
    with ThreadPoolExecutor(_MOST_COMPILERS) as pool:
        return list(pool.map(_own_lines, Recipe.all_of(kernel, info, cbs, tree)))


@functools.lru_cache(maxsize=_MEMO_SIZE)
def _own_lines(recipe: Recipe) -> list[tuple[str, str]]:
    with cache.scratch() as work:
        zig.clang(["-E", "-w", *_inputs(recipe, includes.precompiled(recipe), work), "-o", work / "text"], recipe.root)
        _, *parts = _LINE_MARKER.split((work / "text").read_text(errors="replace"))
    own = {file for file in set(parts[1::3]) if file[0] != "<" and not includes.is_library(file, recipe)}
    return [
        (f"{os.path.normpath(file)}:{number}", line)
        for first, file, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
        if file in own
        for number, line in enumerate(text.split("\n"), start=int(first))
    ]


def _build_all(
    kernels: Sequence[Kernel], info: DeviceInfo, cbs: Sequence[CircularBuffer], tree: TtMetal
) -> list[tuple[Binary, ...]]:
    includes.require_usable(tree, info.arch.name)
    recipes = [Recipe.all_of(kernel, info, cbs, tree) for kernel in kernels]
    with ThreadPoolExecutor(_MOST_COMPILERS) as pool:
        try:
            builds = [{recipe: _started(recipe, pool) for recipe in each} for each in recipes]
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


def _started(recipe: Recipe, pool: ThreadPoolExecutor) -> Callable[[], Binary]:
    """Starting a thread would take much of a small launch's time."""
    return functools.partial(_build, recipe) if recipe in _in_memo else pool.submit(_build, recipe).result


def _checked(kernel: str, recipe: Recipe, build: Callable[[], Binary]) -> Binary:
    try:
        binary = build()
    except zig.ToolFailed as failure:
        # A worker's standard output is the run's log.
        print(f"The compiler's output for kernel '{kernel}' ({recipe.processor}):\n{failure}", flush=True)
        errors = with_source(messages.explain(str(failure), kernel, recipe), recipe)
        raise CompileError(f"{ttnn_words.build_failed(kernel, recipe.processor)}\n{errors}") from None
    except OSError as error:
        raise MachineFailure(
            f"kernel '{kernel}' cannot be built: {error}. "
            f"The kernel cache is {cache.folder()}; XBENCH_CACHE names another folder."
        ) from None
    limits.check_fit(kernel, recipe, binary)
    return binary


@functools.lru_cache(maxsize=_MEMO_SIZE)
def _build(recipe: Recipe) -> Binary:
    headers, generated = includes.precompiled(recipe), recipe.generated()
    options = [*includes.kernel_flags(recipe), *card_warnings.FLAGS, *card_warnings.REWORDINGS, *recipe.linker_options]
    key = cache.digest(headers.digest, recipe.digest, *options, *generated.values())
    if (entry := cache.load(key, recipe.root)) is None:
        with cache.scratch() as work:
            inputs = _inputs(recipe, headers, work)
            output = _compile(recipe, [*inputs, *card_warnings.FLAGS], work)
            _link(recipe, inputs, work)
            sources = [name for name in includes.sources_in(work / "rule") if Path(name).name not in generated]
            output += card_warnings.second_opinion(recipe, [*inputs, *card_warnings.FLAGS], sources, work)
            warnings = json.dumps(card_warnings.in_own_files(output, recipe)).encode()
            entry = cache.store(key, warnings + b"\n" + (work / "kernel.elf").read_bytes(), recipe.root, sources, work)
    warnings, _, elf = entry.content.partition(b"\n")
    groups = ([messages.Diagnostic(*each) for each in group] for group in json.loads(warnings))
    refusals = tuple(dict.fromkeys(card_warnings.refusals(groups, recipe)))
    binary = _in_memo[recipe] = Binary(elf, recipe.portable(recipe.source), limits.ram_left(recipe), refusals)
    return binary


def _inputs(recipe: Recipe, headers: includes.Precompiled, work: Path) -> list[object]:
    # They seem to lie in the root, so that the kernel's path is taken from there.
    generated = {Path(name): text for name, text in recipe.generated().items()}
    overlay.write(generated | text_fixes.beside(recipe.source), work / "generated")
    return [
        *("-include-pch", headers.file(), *headers.flags, *includes.kernel_flags(recipe)),
        *(overlay.flag(work / "generated"), "-I.", "-include", PROLOGUE, zig.HERE / "entry.cpp"),
    ]


def _compile(recipe: Recipe, inputs: Sequence[object], work: Path) -> str:
    outputs = ["-MD", "-MT", "kernel", "-MF", work / "rule", "-o", work / "kernel.bc"]
    return zig.clang([*zig.TO_BITCODE, *inputs, *outputs], recipe.root)


def _link(recipe: Recipe, inputs: Sequence[object], work: Path) -> None:
    try:
        zig.link(work / "kernel.bc", recipe.linker_options, work / "kernel.elf")
    except zig.ToolFailed as failure:
        # The linker cannot say on which line an instruction is wrong, and the compiler alone can.
        if _IN_ASSEMBLY.search(str(failure)):
            zig.clang(["-c", *inputs, *recipe.tuning, "-o", os.devnull], recipe.root)
        raise
