"""Where the compiler looks for a kernel's headers, and which of them it has precompiled."""

import functools
from pathlib import Path

from xbench.emu.toolchain import aliases, cache, zig
from xbench.emu.toolchain.recipe import Recipe
from xbench.emu.toolchain.tt_metal import TtMetal

_LLK = zig.API / "xbench" / "compute" / "tt_metal_llk.h"


def search_flags(recipe: Recipe) -> list[str]:
    """They come after the emulator's own headers and the kernel's `include_paths`."""
    ours = cache.shared(f"aliases-{zig.identity()}", aliases.write)
    tree = recipe.tt_metal
    theirs = tree.include_folders(recipe.arch.name) if tree else ()
    fallbacks = ours / "fallbacks"
    # Readers and writers want only the enumerations of tt-metal's ckernel headers, and ours have those.
    later = (*theirs, fallbacks) if recipe.uses_llk else (fallbacks, *theirs)
    flags = [f"-isystem{folder}" for folder in (ours / "replaced", ours / "dropped", *later)]
    return flags + [f"-fdebug-prefix-map={folder}={zig.LIBRARY_PREFIX}/{folder.name}" for folder in _libraries(tree)]


def precompiled_header(recipe: Recipe) -> Path:
    if not recipe.uses_llk:
        return zig.precompile(zig.API / "xbench" / "std.h", recipe.optimisation, "")
    macros = [f"-D{name}={value}" for name, value in recipe.common_macros().items()]
    return zig.precompile(_LLK, [*recipe.optimisation, *macros, *search_flags(recipe)], llk_digest(recipe))


def llk_digest(recipe: Recipe) -> str:
    """Of the tt-metal files in the precompiled header, which the compiler does not list as a kernel's sources."""
    return _llk_digest(recipe.tt_metal, recipe.arch.name) if recipe.uses_llk else ""


def is_library(path: Path, recipe: Recipe) -> bool:
    """Messages look past these files, to the line of the kernel that called them."""
    return any(map(path.is_relative_to, (*zig.libraries(), *_libraries(recipe.tt_metal))))


def _libraries(tree: TtMetal | None) -> list[Path]:
    names = ("tt_metal/hw", "tt_metal/tt-llk", "ttnn/cpp/ttnn/kernel_lib")
    return [tree.root / name for name in names] if tree else []


@functools.cache
def _llk_digest(tree: TtMetal, arch: str) -> str:
    return cache.digest(zig.identity(), tree.digest([_LLK], arch))
