"""The files that an experiment names, and those that they include or import."""

import ast
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from xbench.digests import digest_of
from xbench.errors import ExperimentError, suggest
from xbench.inputs.names import INCLUDE, KERNELS, places_of, snapshot_name
from xbench.paths import shown


class KernelSource(NamedTuple):
    path: str  # as the experiment writes it
    include_paths: tuple[str, ...]
    code: str | None = None  # if the experiment holds the text, for which only snapshots have a file

    @classmethod
    def inline(cls, kernel: str, code: str, include_paths: tuple[str, ...]) -> "KernelSource":
        """Named by its content, since the points of one round may give a kernel different texts."""
        stem = re.sub(r"\W", "_", kernel, flags=re.A)
        return cls(f"{stem}.code-{digest_of(code)[:8]}.cpp", include_paths, code)


class Snapshotted(NamedTuple):
    files: Mapping[str, bytes]
    digest: str


class SourceTree:
    """Files by snapshot name, from workspaces or from one snapshot. Each is read once, so all users see one version."""

    def __init__(self, roots: Sequence[Path], is_snapshot: bool = False, is_built_in_place: bool = False) -> None:
        """Only a kernel that is built where it lies, and not from a snapshot, can include an absolute path."""
        self._is_built_in_place = is_built_in_place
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
        """The host file, and the modules beside it that its `import` statements name."""
        pending = [self._required(host, "host")]
        top = posixpath.dirname(pending[0])
        files: dict[str, bytes] = {}
        while pending:
            if (name := pending.pop()) not in files:
                files[name] = self._content(name)
                for package in _imported(parse_python(files[name], name)):
                    for folder in {top, posixpath.dirname(name)}:
                        pending += self._modules(folder, package)
        return files

    def path(self, written: str, where: str) -> Path:
        found = self._path(self._required(written, where))
        assert found
        return found

    def has_folder(self, written: str) -> bool:
        return any(os.path.isdir(path) for path in self._places(snapshot_name(written)))

    def _modules(self, folder: str, package: str) -> list[str]:
        patterns = (f"{package}.py", f"{package}/**/*.py")
        found = (path.relative_to(at) for at in self._places(folder) for each in patterns for path in at.glob(each))
        return [posixpath.normpath(f"{folder}/{path}") for path in found if "/." not in f"/{path}"]

    def _included(self, written: str, by: str, folders: Sequence[str]) -> list[str]:
        if self._is_built_in_place and posixpath.isabs(written):
            return [name] if self._path(name := snapshot_name(written)) else []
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
        if name.partition("/")[0] == "..":
            return []
        return [root / name for root in self.roots] if self._is_snapshot else places_of(name, self.roots)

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


def parse_python(content: bytes, name: str) -> ast.Module:
    try:
        return ast.parse(content)
    except (SyntaxError, ValueError) as error:
        raise ExperimentError(f"{name}:{getattr(error, 'lineno', 1)}", f"{error.args[0]}.") from None


def _imported(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [getattr(node, "module", None), *(alias.name for alias in node.names)]
            yield from (name.partition(".")[0] for name in names if name and name != "*")


def quoted_names(defines: Mapping[Any, object]) -> tuple[str, ...]:
    return tuple(v[1:-1] for v in defines.values() if isinstance(v, str) and v[:1] + v[-1:] in ('""', "<>"))


@lru_cache(maxsize=256)
def snapshotted(snapshot: Path, source: KernelSource, also: tuple[str, ...]) -> Snapshotted:
    files = SourceTree([snapshot], is_snapshot=True).kernel_files(source, also, "source")
    return Snapshotted(files, digest_of(sorted(files.items())))
