"""Finds the tt-metal whose headers kernels are built with: a source tree, an unpacked ttnn wheel, or the pinned one."""

import functools
import importlib.util
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from xbench.digests import digest_of
from xbench.emu.toolchain import cache, released
from xbench.errors import UserError
from xbench.inputs.names import INCLUDE

OLDEST = "0.68.0"
# tools/fetch_headers.py fills it when xbench is built.
PINNED = Path(__file__).resolve().parents[1] / "pinned" / "ttnn"
HOW_TO_GET = (
    "On any Python, `pip download ttnn==VERSION --no-deps --only-binary=:all: --python-version 3.12 "
    "--platform manylinux_2_34_x86_64` fetches a wheel. Unpack it with `python -m zipfile -e ttnn-*.whl FOLDER`, "
    "and give device.tt_metal=FOLDER."
)
# The folders that tt-metal gives its compiler, in its order.
_INCLUDE_FOLDERS = """
    . ttnn ttnn/cpp tt_metal tt_metal/hw/inc {llk}/common {llk}/tools/include tt_metal/hostdevcommon/api tt_metal/api
    tt_metal/hw/ckernels/{arch}/metal/common tt_metal/hw/ckernels/{arch}/metal/llk_io
    tt_metal/hw/ckernels/{arch}/metal/llk_api tt_metal/hw/ckernels/{arch}/metal/llk_api/llk_sfpu
    tt_metal/hw/inc/internal tt_metal/hw/inc/internal/tt-1xx tt_metal/hw/inc/internal/tt-1xx/{family}
    tt_metal/hw/inc/internal/tt-1xx/{family}/{arch}_defines tt_metal/hw/inc/internal/tt-1xx/{family}/noc
    {llk}/tt_llk_{arch}/common/inc {llk}/tt_llk_{arch}/llk_lib {llk}/tt_llk_{arch}/llk_lib/hal
    tt_metal/hw/firmware/src/tt-1xx
"""
# What is under every kernel, whether or not it names a header.
_LIBRARY_FOLDERS = """
    tt_metal/hw/inc tt_metal/hw/ckernels tt_metal/hw/firmware tt_metal/hostdevcommon tt_metal/api
    tt_metal/tools/profiler {llk}/common {llk}/tools/include {llk}/tt_llk_blackhole {llk}/tt_llk_wormhole_b0
"""
_HEADER_SUFFIXES = (".h", ".hpp", ".inl", ".cc")
_OF_OTHER_CHIPS = frozenset(["quasar", "tt-2xx"])
_LLK_PLACES = ("tt_metal/tt-llk", "tt_metal/third_party/tt_llk")  # the second up to 0.68.0
_API_HEADERS = ("tt_metal/hw/inc/api/dataflow/dataflow_api.h", "tt_metal/hw/inc/api/compute/compute_kernel_api.h")
_OF_OLD_SFPI = "sfpi_fp16.h"
_LANDMARK = "tt_metal/hw/inc"
KEY_PREFIX = "tt-metal:"
LIBRARY_KEY = f"{KEY_PREFIX}library"


@dataclass(frozen=True)
class TtMetal:
    root: Path  # holds tt_metal/ and ttnn/

    @functools.cached_property
    def version(self) -> str | None:
        """Of a wheel. A source tree does not say."""
        record = released.record_of(self.root)
        return record.parent.stem.removeprefix("ttnn-") if record else None

    @property
    def name(self) -> str:
        return self.version or str(self.root)

    @functools.cached_property
    def llk(self) -> str:
        """The folder of the low-level kernel library, below the root."""
        return next((name for name in _LLK_PLACES if (self.root / name / "tt_llk_blackhole").is_dir()), _LLK_PLACES[0])

    def require_usable(self) -> None:
        """For the emulator. A card builds with its own ttnn, however old."""
        advice = f"Give device.tt_metal=pinned, or a folder with a tt-metal from {OLDEST} on. {HOW_TO_GET}"
        for header in _API_HEADERS:
            if not (self.root / header).is_file():
                raise UserError(f"tt-metal {self.name} is too old for the emulator: it has no {header}. {advice}")
        if not (self.root / self.llk).is_dir():
            raise UserError(
                f"tt-metal {self.name} has no LLK in {' or '.join(_LLK_PLACES)}. "
                f"In a checkout, `git submodule update --init` fetches it. {advice}"
            )
        functions = self.root / self.llk / "tt_llk_blackhole/common/inc/sfpu/ckernel_sfpu_activations.h"
        if functions.is_file() and _OF_OLD_SFPI in functions.read_text():
            raise UserError(
                f"tt-metal {self.name} is too old for the emulator: its vector functions include {_OF_OLD_SFPI}, "
                f"from a version of SFPI that xbench does not have. {advice}"
            )

    def has_unchanged(self, file: Path) -> bool:
        """Whether the file's content is that of one of tt-metal's own, as it was released."""
        return file.is_file() and released.is_among(self.root, file.read_bytes())

    def include_folders(self, arch: str) -> tuple[Path, ...]:
        """`arch` is ttnn's name for it, such as wormhole_b0. A version may lack some of them."""
        names = _INCLUDE_FOLDERS.format(llk=self.llk, arch=arch, family=arch.partition("_")[0])
        return tuple(self.root / name for name in names.split())

    @functools.cached_property
    def api_folders(self) -> tuple[Path, ...]:
        """Those of the kernel API, the LLK and all below them."""
        return tuple(self.root / name for name in _LIBRARY_FOLDERS.format(llk=self.llk).split())

    def is_in_api(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self.api_folders))

    @functools.cached_property
    def api_digest(self) -> str:
        """Of the headers in `api_folders`, as they were when this object was first asked."""
        files = sorted(file for folder in self.api_folders for file in _headers_below(folder))
        return cache.digest(*map(cache.file_digest, files))

    def headers(self, texts: Iterable[bytes], arch: str) -> dict[str, str | None]:
        """Hashes of the library, and of each other file of this tree that the texts include, for `header_hash`."""
        named = (path for text in texts for path in _named_in(text, self, self.include_folders(arch)))
        paths = {path for path in named if path.is_relative_to(self.root)}
        keys = sorted(f"{KEY_PREFIX}{arch}:{path.relative_to(self.root)}" for path in paths)
        return {key: self.header_hash(key) for key in (LIBRARY_KEY, *keys)}

    def header_hash(self, key: str) -> str | None:
        """Of the library, or of a file and all that it includes from outside the library."""
        if key == LIBRARY_KEY:
            return self.api_digest
        arch, _, name = key.removeprefix(KEY_PREFIX).partition(":")
        path = self.root / name
        if not path.is_file():
            return None
        used = [cache.file_digest(each) for each in self.included_by(path, arch) if each.is_relative_to(self.root)]
        return digest_of(cache.file_digest(path), cache.digest(*sorted(used)) if used else "")

    def included_by(self, file: Path, arch: str, folders: Iterable[Path] = ()) -> set[Path]:
        """All that a file includes, by any way but through the API. `folders` are searched after the tree's."""
        searched, used, waiting = (*self.include_folders(arch), *folders), set[Path](), [file]
        while waiting:
            source = waiting.pop()
            # A kernel's own folders may gain a file at any time.
            named_in = _named_in_file if source.is_relative_to(self.root) else _named_in_file.__wrapped__
            found = named_in(self, searched, source, cache.file_digest(source)) - used
            used |= found
            waiting += found
        return used


def find(setting: str | Path | None, nearby: Iterable[Path] = ()) -> TtMetal:
    """What `device.tt_metal` names. By default: the installed ttnn's, or else one of `nearby`, or else the pinned."""
    if setting is None or setting == "auto":
        return installed() or _first_among(*nearby) or _pinned()
    if setting == "pinned":
        return _pinned()
    if setting == "none":
        raise UserError(
            "device.tt_metal=none: the emulator builds every kernel with tt-metal's own headers. "
            "Give device.tt_metal=pinned for those that come with xbench, or leave the key out."
        )
    folder = Path(setting).expanduser()
    if tree := _first_among(folder):
        return tree
    problem = f"has no {_LANDMARK}" if folder.is_dir() else "is not a folder"
    raise UserError(
        f"device.tt_metal: '{setting}' {problem}. Give a tt-metal tree or an unpacked ttnn wheel. {HOW_TO_GET}"
    )


def installed() -> TtMetal | None:
    """That of the ttnn which this Python would import. Nothing is imported."""
    spec = importlib.util.find_spec("ttnn")
    if not (spec and spec.origin):
        return None
    package = Path(spec.origin).parent
    return _first_among(package, package.parent.parent)  # a source tree has the package two folders down


def _pinned() -> TtMetal:
    if not (PINNED / _LANDMARK).is_dir():
        raise UserError(f"tt-metal's headers are not in {PINNED}. Run `make env` in a clone, or install xbench again.")
    return TtMetal(PINNED)


def _first_among(*folders: Path) -> TtMetal | None:
    roots = (root for folder in folders for root in (folder, folder / "ttnn"))
    return next((TtMetal(root.resolve()) for root in roots if (root / _LANDMARK).is_dir()), None)


def _headers_below(top: Path) -> Iterator[str]:
    for folder, inside, names in os.walk(top):
        inside[:] = set(inside) - _OF_OTHER_CHIPS
        yield from (f"{folder}/{name}" for name in names if name.endswith(_HEADER_SUFFIXES))


@functools.cache
def _named_in_file(tree: TtMetal, folders: tuple[Path, ...], source: Path, _content: str) -> frozenset[Path]:
    return _named_in(source.read_bytes(), tree, (source.parent, *folders))


def _named_in(text: bytes, tree: TtMetal, folders: tuple[Path, ...]) -> frozenset[Path]:
    """The files that a text names, apart from the API's."""
    found = set()
    for name in map(os.fsdecode, INCLUDE.findall(text)):
        candidates = (folder / name for folder in folders)
        found.add(next((path.resolve() for path in candidates if os.path.isfile(path)), None))
    return frozenset(path for path in found if path and not tree.is_in_api(path))
