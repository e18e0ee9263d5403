"""The few changes to a tree's headers that the emulator needs. The compiler reads changed copies in their place."""

import glob
import json
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from xbench.emu.toolchain import cache
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.errors import UserError

_INDEX = "overlay.json"


class Edit(NamedTuple):
    file: (
        str  # a glob below the tree's root. {arch} is wormhole_b0 or blackhole, {family} its first word, {llk} the LLK
    )
    pattern: str  # a regex, in which ^ and $ match at each line. All its matches are replaced.
    replacement: str | Callable[[re.Match[str]], str]  # as for re.sub. It may not add lines.
    required: bool = True  # a tree in which it matches nothing is refused


def edited(tree: TtMetal, arch: str, edits: Iterable[Edit]) -> dict[Path, str]:
    """The new text of each file that changes."""
    texts: dict[Path, str] = {}
    for edit in edits:
        name, has_matched = _glob_of(edit, tree, arch), False
        for path in _files(tree, name):
            before = texts.get(path) or path.read_text("utf-8", "surrogateescape")
            if (text := _apply(edit, before)) != before:
                texts[path], has_matched = text, True
        if edit.required and not has_matched:
            raise UserError(
                f"the emulator cannot use tt-metal {tree.name}: its {name} has nothing that matches "
                f"'{edit.pattern}'. Give device.tt_metal a version that xbench supports."
            )
    return texts


def inputs_digest(tree: TtMetal, arch: str, edits: Iterable[Edit]) -> str:
    """Of the files that `edited` reads. It takes far less time."""
    patterns = dict.fromkeys(_glob_of(edit, tree, arch) for edit in edits)
    paths = dict.fromkeys(path for pattern in patterns for path in _files(tree, pattern))
    return cache.digest(*map(str, paths), *map(cache.file_digest, paths))


def write(texts: Mapping[Path, str], folder: Path) -> None:
    """Fills a folder for `flag`, with which the compiler finds each text at its path, and names it by that."""
    folder.mkdir()
    roots = []
    for number, (path, text) in enumerate(texts.items()):
        (folder / str(number)).write_text(text, "utf-8", "surrogateescape")
        roots.append({"type": "file", "name": str(path), "external-contents": str(number)})
    index = {"version": 0, "use-external-names": False, "overlay-relative": True, "roots": roots}
    (folder / _INDEX).write_text(json.dumps(index, ensure_ascii=False), "utf-8", "surrogateescape")


def flag(folder: Path) -> str:
    return f"-ivfsoverlay{folder / _INDEX}"


def _glob_of(edit: Edit, tree: TtMetal, arch: str) -> str:
    return edit.file.format(arch=arch, family=arch.partition("_")[0], llk=tree.llk)


def _files(tree: TtMetal, pattern: str) -> list[Path]:
    return [tree.root / name for name in sorted(glob.glob(pattern, root_dir=tree.root, recursive=True))]


def _apply(edit: Edit, text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        new = edit.replacement(found) if callable(edit.replacement) else found.expand(edit.replacement)
        lost = found[0].count("\n") - new.count("\n")
        if lost < 0:
            raise ValueError(f"the edit of {edit.file} at '{edit.pattern}' adds lines")
        return new + "\n" * lost

    return re.sub(edit.pattern, replace, text, flags=re.MULTILINE)
