"""Learns what the user's code reads, as it reads it: modules, files, folders and environment variables."""

import ast
import os
import site
import stat
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from xbench.digests import digest_of, file_hash
from xbench.inputs.mirror import Mirror
from xbench.inputs.names import KERNELS
from xbench.inputs.reads import Read, Reads, listing_hash
from xbench.paths import BUNDLED, PACKAGE

# A workspace's data file is copied if it is small enough to keep each version of it.
MAX_COPY_BYTES = 64 * 2**20
FORMULA_FILE = "<formula>"
_INSTALLED = {sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), PACKAGE}
_NOT_THE_USERS = tuple(f"{folder}/" for folder in (*_INSTALLED, "/proc", "/sys", "/dev"))
# These only say who runs it and where, or the shell and pytest change them by themselves.
_VOLATILE = ("_", "HOME", "OLDPWD", "PWD", "SHLVL", "PYTEST_CURRENT_TEST")
# These modules read a variable only when their caller names it.
_PASSING_ON = ("os", "posixpath", "collections.abc")
_CHANGES = {"os.rename": slice(2), "os.remove": slice(1), "os.truncate": slice(1), "shutil.rmtree": slice(1)}


@cache
def is_users(file: str) -> bool:
    """Whether a file is neither Python's, an installed package's nor xbench's."""
    if file == FORMULA_FILE or file.startswith(f"{BUNDLED / KERNELS}/"):
        return True
    return not file.startswith(("<", *_NOT_THE_USERS)) and not {"site-packages", "dist-packages"} & {*file.split("/")}


class Watcher:
    """A process has one, for good: Python cannot remove an audit hook."""

    def __init__(self) -> None:
        self.reads = Reads()  # where it records
        self.modules: dict[Path, Read] = {}
        self.roots: Sequence[Path] = ()
        self.outputs = Path(os.devnull)
        self.mirror: Mirror | None = None
        self.pinned: Callable[[Path], bytes | None] = lambda path: None  # a module's text, in place of its file's
        self.instrument: Callable[[ast.Module], object] = lambda module: None
        self._started_ns = time.time_ns()
        self._written: set[Path] = set()
        self._hashes: dict[tuple[Path, int, int], str | None] = {}
        self._inside = threading.local()

    def start(self) -> None:
        get_code, get_variable = SourceFileLoader.get_code, type(os.environ).__getitem__

        def code_of(loader: SourceFileLoader, name: str) -> CodeType | None:
            return self.load(loader.path) if is_users(os.fspath(loader.path)) else get_code(loader, name)

        def variable(environment: Any, name: Any) -> Any:
            frame: FrameType | None = sys._getframe(1)
            while frame and frame.f_globals.get("__name__") in _PASSING_ON:
                frame = frame.f_back
            if frame and is_users(frame.f_code.co_filename) and name not in _VOLATILE:
                self.reads.variables.add(os.fsdecode(name))
            return get_variable(environment, name)

        SourceFileLoader.get_code = code_of  # type: ignore[method-assign, assignment]
        type(os.environ).__getitem__ = variable  # type: ignore[method-assign]
        sys.addaudithook(self._audit)

    def load(self, file: str | Path, rewrite: Callable[[ast.Module, bytes], object] | None = None) -> CodeType:
        """From its source and never from cached bytecode, so that what is recorded is what runs."""
        path = self.outside(file)
        source = Path(file).read_bytes() if (pinned := self.pinned(path)) is None else pinned
        if not self._is_own_work(path):
            self.modules[path] = Read.of("module", source)
        module = ast.parse(source, file)
        self.instrument(module)
        if rewrite:
            rewrite(module, source)
        return compile(module, file, "exec", dont_inherit=True, optimize=0)

    def outside(self, file: str | bytes | Path) -> Path:
        """Its absolute path, as it is outside the mirror."""
        path = Path(os.path.abspath(os.fsdecode(file)))
        return self.mirror.outside(path) if self.mirror else path

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event not in ("open", "os.listdir", "os.scandir", *_CHANGES) or isinstance(args[0], int):
            return
        if getattr(self._inside, "now", False) or not _is_for_the_user(sys._getframe().f_back):
            return
        self._inside.now = True
        try:
            if event == "open":
                self._opening(Path(os.path.abspath(os.fsdecode(args[0]))), args[2])
            elif event in _CHANGES:
                for path in args[_CHANGES[event]]:
                    self._changing(Path(os.path.abspath(os.fsdecode(path))), follows_links=event == "os.truncate")
            elif self._counts(folder := self.outside(args[0] or ".")):
                self.reads.folders.setdefault(folder, listing_hash(folder))
        except (OSError, ValueError):
            if self.reads.overwrites:
                raise
        finally:
            self._inside.now = False

    def _opening(self, file: Path, flags: int) -> None:
        path = self.outside(file)
        is_read = flags & os.O_ACCMODE != os.O_WRONLY and not flags & (os.O_TRUNC | os.O_EXCL | os.O_DIRECTORY)
        if is_read and self._counts(path) and path not in self.modules and (read := self._read(file, path)):
            earlier = self.reads.files.setdefault(path, read)
            if earlier.hash != read.hash:  # it changed between two readings, so no one copy is what the point got
                self.reads.files[path] = Read("data", digest_of(earlier.hash, read.hash))
        if flags & os.O_ACCMODE != os.O_RDONLY:
            self._changing(file, follows_links=True)

    def _changing(self, file: Path, follows_links: bool) -> None:
        target = Path(os.path.realpath(file) if follows_links else os.path.realpath(file.parent) + f"/{file.name}")
        # Libraries keep their caches in hidden folders.
        is_a_cache = "/." in str(target) and not self._in_workspace(target)
        if self.mirror and self._counts(target) and not is_a_cache and self.mirror.is_todays(target):
            self.reads.overwrites = str(target)
            raise PermissionError(f"a stored round may not write over {target}")
        self._written.add(self.outside(file))

    def _read(self, file: Path, path: Path) -> Read | None:
        if not file.exists():
            return Read("data", None)
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            return None
        key = path, status.st_mtime_ns, status.st_size
        if key in self._hashes and (earlier := self.reads.files.get(path)) and earlier.hash == self._hashes[key]:
            return earlier
        real = self.outside(file.resolve())
        if status.st_size <= MAX_COPY_BYTES and self._in_workspace(real) and not self._is_hidden(real):
            read = Read.of("data", file.read_bytes())
        else:
            read = Read("data", self._hashes.get(key) or file_hash(file))
        self._hashes[key] = read.hash
        return read

    def _counts(self, path: Path) -> bool:
        return is_users(f"{path}/") and not path.is_relative_to(self.outputs) and not self._is_own_work(path)

    def _is_own_work(self, path: Path) -> bool:
        """A file that this process wrote, or that another put among the temporary files meanwhile."""
        is_temporary = path.is_relative_to(tempfile.gettempdir()) and not self._in_workspace(path)
        return path in self._written or (is_temporary and path.exists() and path.stat().st_mtime_ns > self._started_ns)

    def _in_workspace(self, path: Path) -> bool:
        return any(path.is_relative_to(root) for root in self.roots)

    def _is_hidden(self, path: Path) -> bool:
        """Such as .env, which is where people keep keys."""
        return all("/." in f"/{path.relative_to(root)}" for root in self.roots if path.is_relative_to(root))


def _is_for_the_user(frame: FrameType | None) -> bool:
    """Whether their code asked, perhaps through a library. What imports and xbench itself read does not count."""
    while frame:
        file = frame.f_code.co_filename
        if is_users(file):
            return True
        if file.startswith((f"{PACKAGE}/", "<frozen importlib")) or frame.f_globals.get("__name__") == "linecache":
            return False
        frame = frame.f_back
    return False
