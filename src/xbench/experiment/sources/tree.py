"""Finding the files that a point uses, and naming them as a snapshot does.

A workspace's file is kernels/..., or beside that folder. One given by an absolute path is external/<that path>, and one
n folders above the workspace is above<n>/...: so includes between files keep working inside a snapshot.
"""

import hashlib
import os
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from xbench.errors import ExperimentError, suggest
from xbench.experiment.sources.mentions import Mention, mentioned_files, parse_python
from xbench.paths import shown

KERNELS = "kernels"
# Any quoted or bracketed name after `#include` or in a `#define`, which may be included later.
INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*(?:include|define[ \t]+\w+)[ \t]*["<]([^">\r\n]+)[">]', re.M)
# A host file's data is snapshotted if it is small enough to keep a copy of each version.
MAX_DATA_BYTES = 64 * 2**20
MAX_FILES_OF_A_PATTERN = 1000
# What a host file names here is the machine's, and may change at every look.
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/", "/var/", "/bin/")


class KernelSource(NamedTuple):
    path: str  # as the experiment writes it
    include_paths: tuple[str, ...]
    code: str | None = None  # if the experiment holds the text, for which only snapshots have a file

    @classmethod
    def inline(cls, kernel: str, code: str, include_paths: tuple[str, ...]) -> "KernelSource":
        """Named by its content, since the points of one round may give a kernel different texts."""
        stem = re.sub(r"\W", "_", kernel, flags=re.A)
        return cls(f"{stem}.code-{hashlib.sha256(code.encode()).hexdigest()[:8]}.cpp", include_paths, code)


class Snapshotted(NamedTuple):
    files: Mapping[str, bytes]
    digest: str


def snapshot_name(written: str) -> str:
    """The name of a path as an experiment writes it: absolute, or relative to kernels/."""
    path = os.path.expanduser(written)
    if posixpath.isabs(path):
        return "external" + posixpath.normpath(path)
    name = posixpath.normpath(f"{KERNELS}/{path}")
    ups = name.split("/").count("..")
    return f"above{ups}/{name[3 * ups :]}".rstrip("/") if ups else name


def as_written(message: str, snapshot: Path) -> str:
    """Names the user's own files in place of their copies, which nobody should edit."""
    copy = rf"{re.escape(str(snapshot))}/(?:external(?=/)|above(\d+)/)?"
    return re.sub(copy, lambda match: "../" * int(match[1] or 0), message)


class SourceTree:
    """Files by snapshot name, from workspaces or from one snapshot. Each is read once, so all users see one version."""

    def __init__(self, roots: Sequence[Path], is_snapshot: bool = False) -> None:
        self.roots = roots
        self._is_snapshot = is_snapshot
        self._read: dict[str, bytes] = {}

    def kernel_files(self, source: KernelSource, also: Iterable[str], where: str) -> dict[str, bytes]:
        """The source and all that it may include. `also` holds defines' values, which `#include MACRO` may name."""
        folders = [*map(snapshot_name, source.include_paths), KERNELS]
        if source.code is None:
            start = self._required(source.path, where)
        else:
            start = snapshot_name(source.path)
            self._read[start] = source.code.encode()
        pending = [start, *(name for text in also for name in self._included(text, start, folders))]
        files: dict[str, bytes] = {}
        while pending:
            if (name := pending.pop()) not in files:
                files[name] = self._content(name)
                for included in INCLUDE.findall(files[name]):
                    pending += self._included(os.fsdecode(included), name, folders)
        return files

    def host_files(self, host: str) -> dict[str, bytes]:
        """The host file, the modules beside it that it imports, and the data that it names."""
        pending = [self._required(host, "host")]
        top = posixpath.dirname(pending[0])
        files: dict[str, bytes] = {}
        while pending:
            if (name := pending.pop()) not in files:
                files[name] = self._content(name)
                for mention in mentioned_files(parse_python(files[name], name)) if name.endswith(".py") else ():
                    for folder in {top, posixpath.dirname(name)}:
                        pending += self._matching(folder, mention)
        return files

    def path(self, written: str, where: str) -> Path:
        found = self._path(self._required(written, where))
        assert found
        return found

    def content_if_there(self, name: str) -> bytes | None:
        return self._content(name) if self._path(name) else None

    def has_folder(self, written: str) -> bool:
        return any(os.path.isdir(path) for path in self._places(snapshot_name(written)))

    def _matching(self, folder: str, mention: Mention) -> list[str]:
        pattern = mention.path
        if not mention.is_glob:
            is_absolute = posixpath.isabs(pattern) and not pattern.startswith(_SYSTEM_FOLDERS)
            names = [snapshot_name(pattern) if is_absolute else posixpath.normpath(f"{folder}/{pattern}")]
        else:
            found = (
                f"{folder}/{p.relative_to(at).as_posix()}" for at in self._places(folder) for p in at.glob(pattern)
            )
            names = [posixpath.normpath(name) for name in islice(found, MAX_FILES_OF_A_PATTERN + 1)]
            names = [name for name in names if not re.search(r"/\.|/__pycache__/|~$", name[len(folder) :])]
        sizes = {name: path.stat().st_size for name in names if (path := self._path(name))}
        return list(sizes) if len(sizes) <= MAX_FILES_OF_A_PATTERN and sum(sizes.values()) <= MAX_DATA_BYTES else []

    def _included(self, written: str, by: str, folders: Sequence[str]) -> list[str]:
        for folder in (posixpath.dirname(by), *folders):
            name = posixpath.normpath(posixpath.join(folder, written))
            if posixpath.isabs(name) or name.startswith("../"):
                if any(os.path.isfile(root / name) for root in self.roots):
                    problem = f"includes {written}, which is outside the workspace. Put its folder in `include_paths`."
                    raise ExperimentError(by, problem)
            elif self._path(name):
                return [name]
        return []  # the kernel API's, or the compiler's to report

    def _required(self, written: str, where: str) -> str:
        name = snapshot_name(written)
        if self._path(name):
            return name
        folders = [root / KERNELS for root in self.roots]
        known = [path.relative_to(folder).as_posix() for folder in folders for path in folder.rglob("*.*")]
        place = "" if name.startswith("external/") else f" in {' or '.join(map(shown, folders))}"
        raise ExperimentError(where, f"there is no file {written}{place}.{suggest(written, known)}")

    def _places(self, name: str) -> list[Path]:
        first, _, rest = name.partition("/")
        if first == "..":
            return []
        if not self._is_snapshot and first == "external":
            name = "/" + rest
        elif not self._is_snapshot and (above := re.fullmatch(r"above(\d+)", first)):
            name = "../" * int(above[1]) + rest
        return [root / name for root in self.roots]

    def _path(self, name: str) -> Path | None:
        return next((path for path in self._places(name) if os.path.isfile(path)), None)

    def _content(self, name: str) -> bytes:
        if name not in self._read:
            path = self._path(name)
            try:
                self._read[name] = path.read_bytes() if path else b""
            except OSError as error:
                raise ExperimentError(name, f"cannot be read: {error.strerror}.") from None
        return self._read[name]


def quoted_names(defines: Mapping[Any, object]) -> tuple[str, ...]:
    return tuple(v[1:-1] for v in defines.values() if isinstance(v, str) and v[:1] + v[-1:] in ('""', "<>"))


@lru_cache(maxsize=256)
def snapshotted(snapshot: Path, source: KernelSource, also: tuple[str, ...]) -> Snapshotted:
    files = SourceTree([snapshot], is_snapshot=True).kernel_files(source, also, "source")
    return Snapshotted(files, hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:32])
