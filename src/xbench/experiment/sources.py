"""Finding the files that a point uses, and naming them as a snapshot does.

A workspace's file is kernels/..., or beside that folder. One given by an absolute path is external/<that path>, and one
n folders above the workspace is above<n>/...: so includes between files keep working inside a snapshot.
"""

import ast
import hashlib
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from xbench.errors import ExperimentError, suggest
from xbench.paths import shown

KERNELS = "kernels"
# Any quoted or bracketed name after `#include` or in a `#define`, which may be included later.
_INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*(?:include|define[ \t]+\w+)[ \t]*["<]([^">\r\n]+)[">]', re.M)
# A host file's data is snapshotted if it is small enough to keep a copy of each version.
MAX_DATA_BYTES = 64 * 2**20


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
        self._roots = roots
        self._is_snapshot = is_snapshot
        self._read: dict[str, bytes | None] = {}

    def kernel_files(
        self, source: str, include_paths: Sequence[str], also: Iterable[str], where: str
    ) -> dict[str, bytes]:
        """The source and all that it may include. `also` holds defines' values, which `#include MACRO` may name."""
        folders = [*map(snapshot_name, include_paths), KERNELS]
        start = self._required(source, where)
        pending = [start, *(name for text in also for name in self._included(text, start, folders))]
        files: dict[str, bytes] = {}
        while pending:
            if (name := pending.pop()) not in files:
                files[name] = self._content(name) or b""
                for included in _INCLUDE.findall(files[name]):
                    pending += self._included(os.fsdecode(included), name, folders)
        return files

    def host_files(self, host: str) -> dict[str, bytes]:
        """The host file, the modules beside it that it imports, and the files beside it that it names."""
        pending = [self._required(host, "host")]
        folder = posixpath.dirname(pending[0])
        files: dict[str, bytes] = {}
        while pending:
            if (name := pending.pop()) not in files:
                files[name] = self._content(name) or b""
                for mentioned in _mentioned(parse_python(files[name], name)) if name.endswith(".py") else ():
                    beside = posixpath.normpath(f"{folder}/{mentioned}")
                    if (path := self._path(beside)) and path.stat().st_size <= MAX_DATA_BYTES:
                        pending.append(beside)
        return files

    def path(self, written: str, where: str) -> Path:
        found = self._path(self._required(written, where))
        assert found
        return found

    def _included(self, written: str, by: str, folders: Sequence[str]) -> list[str]:
        for folder in (posixpath.dirname(by), *folders):
            name = posixpath.normpath(posixpath.join(folder, written))
            if posixpath.isabs(name) or name.startswith("../"):
                if any(os.path.isfile(root / name) for root in self._roots):
                    problem = f"includes {written}, which is outside the workspace. Put its folder in `include_paths`."
                    raise ExperimentError(by, problem)
            elif self._path(name):
                return [name]
        return []  # the kernel API's, or the compiler's to report

    def _required(self, written: str, where: str) -> str:
        name = snapshot_name(written)
        if self._path(name):
            return name
        folders = [root / KERNELS for root in self._roots]
        known = [path.relative_to(folder).as_posix() for folder in folders for path in folder.rglob("*.*")]
        place = "" if name.startswith("external/") else f" in {' or '.join(map(shown, folders))}"
        raise ExperimentError(where, f"there is no file {written}{place}.{suggest(written, known)}")

    def _path(self, name: str) -> Path | None:
        first, _, rest = name.partition("/")
        if first == "..":
            return None
        if not self._is_snapshot and first == "external":
            name = "/" + rest
        elif not self._is_snapshot and (above := re.fullmatch(r"above(\d+)", first)):
            name = "../" * int(above[1]) + rest
        return next((root / name for root in self._roots if os.path.isfile(root / name)), None)

    def _content(self, name: str) -> bytes | None:
        if name not in self._read:
            path = self._path(name)
            try:
                self._read[name] = path.read_bytes() if path else None
            except OSError as error:
                raise ExperimentError(name, f"cannot be read: {error.strerror}.") from None
        return self._read[name]


def quoted_names(defines: Mapping[Any, object]) -> tuple[str, ...]:
    return tuple(v[1:-1] for v in defines.values() if isinstance(v, str) and v[:1] + v[-1:] in ('""', "<>"))


@lru_cache(maxsize=256)
def kernel_digest(snapshot: Path, source: str, include_paths: tuple[str, ...], also: tuple[str, ...]) -> str:
    files = SourceTree([snapshot], is_snapshot=True).kernel_files(source, include_paths, also, "source")
    return hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:32]


def parse_python(content: bytes, name: str) -> ast.Module:
    try:
        return ast.parse(content)
    except (SyntaxError, ValueError) as error:
        raise ExperimentError(f"{name}:{getattr(error, 'lineno', 1)}", f"{error.args[0]}.") from None


def _mentioned(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (f"{alias.name}.py" for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield f"{node.module}.py"
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
