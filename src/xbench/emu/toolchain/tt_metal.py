"""Finds a tt-metal tree or an unpacked ttnn wheel, whose headers kernels then include as they do on a card."""

import functools
import importlib.util
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from xbench.digests import digest_of
from xbench.emu.toolchain import aliases, cache, released
from xbench.errors import UserError
from xbench.inputs.names import INCLUDE

HOW_TO_GET = (
    "On any Python, `pip download ttnn==0.81.1 --no-deps --only-binary=:all: --python-version 3.12 "
    "--platform manylinux_2_34_x86_64` fetches the wheel. Unpack it with `python -m zipfile -e ttnn-*.whl FOLDER`, "
    "and give device.tt_metal=FOLDER."
)
# The folders that tt-metal gives its compiler, in its order.
_INCLUDE_FOLDERS = """
    . ttnn ttnn/cpp tt_metal tt_metal/hw/inc tt_metal/tt-llk/common tt_metal/tt-llk/tools/include
    tt_metal/hostdevcommon/api tt_metal/api
    tt_metal/hw/ckernels/{arch}/metal/common tt_metal/hw/ckernels/{arch}/metal/llk_io
    tt_metal/hw/ckernels/{arch}/metal/llk_api tt_metal/hw/ckernels/{arch}/metal/llk_api/llk_sfpu
    tt_metal/hw/inc/internal tt_metal/hw/inc/internal/tt-1xx tt_metal/hw/inc/internal/tt-1xx/{family}
    tt_metal/hw/inc/internal/tt-1xx/{family}/{arch}_defines tt_metal/hw/inc/internal/tt-1xx/{family}/noc
    tt_metal/tt-llk/tt_llk_{arch}/common/inc tt_metal/tt-llk/tt_llk_{arch}/llk_lib
    tt_metal/tt-llk/tt_llk_{arch}/llk_lib/hal
"""
_LANDMARK = "tt_metal/hw/inc"
KEY_PREFIX = "tt-metal:"


@dataclass(frozen=True)
class TtMetal:
    root: Path  # holds tt_metal/ and ttnn/
    chosen: bool = True  # False if it is only there because ttnn is installed

    @property
    def version(self) -> str | None:
        """Of a wheel. A source tree does not say."""
        records = sorted(self.root.parent.glob("ttnn-*.dist-info"))
        return records[-1].stem.removeprefix("ttnn-") if records else None

    def has_unchanged(self, file: Path) -> bool:
        """Whether the file's content is that of one of tt-metal's own, as it was released."""
        return file.is_file() and released.is_among(self.root, file.read_bytes())

    def include_folders(self, arch: str) -> tuple[Path, ...]:
        """`arch` is ttnn's name for it, such as wormhole_b0."""
        names = _INCLUDE_FOLDERS.format(arch=arch, family=arch.partition("_")[0])
        return tuple(self.root / name for name in names.split())

    def digest(self, sources: Iterable[Path], arch: str) -> str:
        """Of this tree's files that `sources` include, directly or not. It is empty if there are none."""
        used: set[Path] = set()
        waiting = list(sources)
        while waiting:
            found = _included(self, arch, source := waiting.pop(), cache.file_digest(source)) - used
            used |= found
            waiting += found
        return cache.digest(*sorted(map(cache.file_digest, used))) if used else ""

    def headers(self, texts: Iterable[bytes], arch: str) -> dict[str, str | None]:
        """A hash of each file of this tree that the texts include, under a key that `header_hash` takes."""
        paths = {path for text in texts for path in _named_in(text, self, arch, ())}
        keys = sorted(f"{KEY_PREFIX}{arch}:{path.relative_to(self.root)}" for path in paths)
        return {key: self.header_hash(key) for key in keys}

    def header_hash(self, key: str) -> str | None:
        """Of the file and all that it includes."""
        arch, _, name = key.removeprefix(KEY_PREFIX).partition(":")
        path = self.root / name
        return digest_of(cache.file_digest(path), self.digest([path], arch)) if path.is_file() else None


def find(setting: str | Path | None) -> TtMetal | None:
    """What `device.tt_metal` names. By default that is the installed ttnn's tree, if there is one."""
    if setting == "none":
        return None
    if setting is None or setting == "auto":
        spec = importlib.util.find_spec("ttnn")
        # A source tree has the package two folders down.
        package = Path(spec.origin).parent if spec and spec.origin else None
        root = _first_root(package, package.parent.parent) if package else None
        return TtMetal(root, chosen=False) if root else None
    folder = Path(setting).expanduser()
    if root := _first_root(folder, folder / "ttnn"):
        return TtMetal(root)
    problem = f"has no {_LANDMARK}" if folder.is_dir() else "is not a folder"
    raise UserError(
        f"device.tt_metal: '{setting}' {problem}. Give a tt-metal tree or an unpacked ttnn wheel. {HOW_TO_GET}"
    )


def _first_root(*folders: Path) -> Path | None:
    return next((folder.resolve() for folder in folders if (folder / _LANDMARK).is_dir()), None)


@functools.cache
def _included(tree: TtMetal, arch: str, source: Path, _content: str) -> frozenset[Path]:
    return _named_in(source.read_bytes(), tree, arch, [source.parent])


def _named_in(text: bytes, tree: TtMetal, arch: str, beside: Iterable[Path]) -> frozenset[Path]:
    """The tree's files that a text names. Those that the emulator replaces with its own do not count."""
    found = set()
    for name in (each.decode(errors="replace") for each in INCLUDE.findall(text)):
        if not aliases.is_replaced(name):
            candidates = (folder / name for folder in (*beside, *tree.include_folders(arch)))
            found.add(next((path.resolve() for path in candidates if os.path.isfile(path)), None))
    return frozenset(path for path in found if path and path.is_relative_to(tree.root))
