"""What the rig's GCC says of a kernel, given the flags of a card's build."""

import runpy
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from xbench.emu.toolchain import zig
from xbench.emu.toolchain.recipe import PROLOGUE

RIG = runpy.run_path(str(Path(__file__).resolve().parents[3] / "tools/rig/riscv-tt-elf-g++"))
needed = pytest.mark.skipif(not shutil.which(RIG["GCC"]), reason="`make rig` installs the RISC-V GCC")
# As in the libtt_metal.so of ttnn 0.72.0 to 0.81.1.
WARNINGS = [
    "-Wall",
    "-Werror",
    "-Wno-error=deprecated-declarations",
    "-Wno-error=multistatement-macros",
    "-Wno-error=parentheses",
    "-Wno-error=unused-but-set-variable",
    "-Wno-unused-variable",
    "-Wno-unused-function",
]


def run(*arguments, arch="blackhole", cwd=None):
    """Its messages."""
    flags = [*RIG["TARGETS"][arch.partition("_")[0]], *(flag for flag in RIG["COMPILE"] if flag != "-w"), *WARNINGS]
    command = [RIG["GCC"], *flags, "-ffast-math", "-fno-exceptions", "-fno-diagnostics-show-caret", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True).stderr


def compile_recipe(recipe, *options):
    """As the rig does, in C++20, for lack of Tenstorrent's extensions to C++17."""
    with tempfile.TemporaryDirectory() as work:
        for name, text in recipe.generated().items():
            Path(work, name).write_text(text.replace('#include "xbench/precompiled/deferred.h"', ""))
        shutil.copy(zig.API / "lltt.h", work)
        folders = (work, *recipe.tree.include_folders(recipe.arch.name), recipe.source.parent, *recipe.include_paths)
        macros = recipe.common_macros() | ({f"TRISC_{recipe.processor.upper()}": 1} if recipe.computes else {})
        entry = "trisc" if recipe.computes else recipe.processor
        return run(
            *("-Wno-attributes", "-Wno-volatile"),  # the headers have Tenstorrent's attributes, and are C++17
            *("-std=c++20", f"-{recipe.opt_level}", *(f"-I{each}" for each in (*folders, recipe.root))),
            *(f"-D{name}={value}" for name, value in macros.items()),
            *("-include", RIG["HERE"] / "include/prelude.h", "-include", Path(work, PROLOGUE), *options),
            recipe.tree.root / f"tt_metal/hw/firmware/src/tt-1xx/{entry}k.cc",
            arch=recipe.arch.name,
        )
