"""Where the compiler finds a kernel's headers, and which of them it has precompiled."""

import functools
import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from xbench.emu.toolchain import cache, compute_notes, hooks, overlay, text_fixes, vector_api, zig
from xbench.emu.toolchain.recipe import Recipe
from xbench.emu.toolchain.tt_metal import TtMetal

_CONDITION = re.compile(rb"^\s*#\s*(?:el)?if(?:n?def)?\b((?:.*\\\n)*.*)", re.MULTILINE)
_COMMENT_OR_STRING = re.compile(rb'//.*|/\*.*?\*/|".*?"')
_DEFINE = re.compile(rb"^(?:\xef\xbb\xbf)?\s*#\s*define\s+(\w+)", re.MULTILINE)
_HEADERS = zig.API / "xbench" / "precompiled"
_AS_HEADER = ("-x", "c++-header", f"-I{_HEADERS / 'deferred'}")
_PCH_OPTIONS = ("-Xclang", "-fno-pch-timestamp", "-fpch-instantiate-templates")
_EDITS = (*text_fixes.EDITS, *hooks.EDITS, *compute_notes.EDITS)
_KERNELS_KEPT = 16
_WALKING = threading.Lock()


class Precompiled(NamedTuple):
    """The headers that come first in every kernel of one kind."""

    header: Path
    level: str  # of optimisation
    flags: tuple[str, ...]  # that it is built with, and so must a kernel be
    digest: str  # of those and of the files

    def file(self) -> Path:
        """It rests on one of the standard library, which takes as long to build and serves every kind."""
        standard = _precompile(zig.API / "xbench" / "std.h", [f"-{self.level}"], zig.identity() + self.level)
        return _precompile(self.header, ["-include-pch", standard, *self.flags], self.digest)


def precompiled(recipe: Recipe) -> Precompiled:
    """A kernel's define comes before these headers if they test it, and else after them, so that they can be shared."""
    header = _HEADERS / ("compute.h" if recipe.computes else "data_movement.h")
    macros, defines = recipe.common_macros(), dict(recipe.defines)
    in_source = _defined_by_kernel(recipe) if recipe.computes else frozenset()
    edited = _overlay_name(recipe.tree, recipe.arch.name)
    while True:
        options = [*recipe.compiler_options, *(f"-D{name}={value}" for name, value in macros.items())]
        key = cache.digest(zig.identity(), header.name, str(recipe.tree.root), edited, *options)
        flags = (*options, *_tree_flags(recipe.tree, recipe.arch.name))
        survey = cache.load(key, recipe.tree.root) or _survey(header, flags, key, recipe.tree)
        tested = set(survey.content.decode().split())
        earlier: dict[str, object] = {name: defines.pop(name) for name in sorted(defines.keys() & tested)}
        if in_source & tested:
            earlier["XBENCH_LLK_LATER"], in_source = 1, frozenset()
        if not earlier:
            return Precompiled(header, recipe.opt_level, flags, cache.digest(key, *survey.sources.values()))
        macros |= earlier


@functools.cache
def require_usable(tree: TtMetal, arch: str) -> None:
    """Refuses a tree that is too old, or that lacks a place which the emulator must edit."""
    if not cache.has_shared(_overlay_name(tree, arch)):
        _edited(tree, arch)


def sources_in(make_rule: Path) -> list[str]:
    """The kernel's and tt-metal's files that the compiler read. Ours are part of every key already."""
    words = re.findall(r"(?:\\[ #]|\S)+", os.fsdecode(make_rule.read_bytes()).replace("\\\n", " "))[1:]
    names = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words)
    ours = tuple(f"{folder}{os.sep}" for folder in zig.libraries())
    return [name for name in names if not name.startswith(ours)]


def is_library(name: str, recipe: Recipe) -> bool:
    """Messages look past these files, to the line of the kernel that called them."""
    folder, file = os.path.split(os.path.normpath(name))
    if file in recipe.generated_names:
        return True
    return f"{folder}/".startswith(_library_prefixes(recipe.tree, cache.folder())) and folder != str(
        recipe.source.parent
    )


def kernel_flags(recipe: Recipe) -> list[str]:
    """The kernel's folders come after the tree's, as on a card. Its own is no library, even inside one."""
    folder = recipe.portable(recipe.source.parent)
    flags = [f"-I{folder}", *(f"-I{recipe.portable(path)}" for path in recipe.include_paths)]
    is_inside = any(map(Path(folder).is_relative_to, (*zig.libraries(), *_libraries(recipe.tree))))
    return [*flags, f"-ffile-prefix-map={folder}={folder}"] if is_inside else flags


def _defined_by_kernel(recipe: Recipe) -> frozenset[str]:
    """The macros of its source, and of the headers outside the API that it includes. Its threads share the answer."""
    folders = (recipe.source.parent, *recipe.include_paths, recipe.root)
    content = recipe.digest, cache.file_digest(recipe.source)
    with _WALKING:
        return _defined_in(recipe.source, folders, recipe.tree, recipe.arch.name, content)


@functools.lru_cache(maxsize=_KERNELS_KEPT)
def _defined_in(source: Path, folders: tuple[Path, ...], tree: TtMetal, arch: str, _content: object) -> frozenset[str]:
    files = (source, *tree.included_by(source, arch, folders))
    return frozenset(name.decode() for file in files for name in _DEFINE.findall(file.read_bytes()))


def _precompile(header: Path, flags: Sequence[object], digest: str) -> Path:
    # It holds the paths of its headers, so each installation has its own.
    name = f"{header.stem}-{cache.digest(digest, *map(str, zig.libraries()))}.pch"
    return cache.shared(name, lambda output: zig.clang([*_AS_HEADER, *flags, *_PCH_OPTIONS, header, "-o", output]))


def _libraries(tree: TtMetal) -> list[Path]:
    return [tree.root / "tt_metal", tree.root / "ttnn/cpp/ttnn/kernel_lib"]


@functools.cache
def _library_prefixes(tree: TtMetal, _cache: Path) -> tuple[str, ...]:
    return tuple(f"{folder}/" for folder in (*zig.libraries(), *_libraries(tree)))


@functools.cache
def _overlay_name(tree: TtMetal, arch: str) -> str:
    tree.require_usable()
    editors = (
        Path(str(each.__file__)).read_bytes() for each in (overlay, text_fixes, hooks, compute_notes, vector_api)
    )
    return f"overlay-{cache.digest(overlay.inputs_digest(tree, arch, _EDITS), arch, *editors)}"


@functools.cache
def _edited(tree: TtMetal, arch: str) -> dict[Path, str]:
    return overlay.edited(tree, arch, _EDITS)


def _tree_flags(tree: TtMetal, arch: str) -> list[str]:
    folder = cache.shared(_overlay_name(tree, arch), lambda folder: overlay.write(_edited(tree, arch), folder))
    return [
        overlay.flag(folder),
        *(f"-I{each}" for each in tree.include_folders(arch)),
        *(f"-ffile-prefix-map={each}={zig.LIBRARY_PREFIX}/{each.name}" for each in _libraries(tree)),
    ]


def _survey(header: Path, flags: tuple[str, ...], key: str, tree: TtMetal) -> cache.Cached:
    """The tree's files that the header includes, with the names in their conditions."""
    with cache.scratch() as work:
        zig.clang([*_AS_HEADER, *flags, "-M", "-MT", "header", "-MF", work / "rule", header])
        sources = sources_in(work / "rule")
        conditions = b"\n".join(each for name in sources for each in _CONDITION.findall(Path(name).read_bytes()))
        names = set(re.findall(rb"\w+", _COMMENT_OR_STRING.sub(b" ", conditions)))
        return cache.store(key, b" ".join(sorted(names)), tree.root, sources, work)
