"""The kernel cache on disk. Files appear whole or not at all, so any number of processes may share it."""

import functools
import hashlib
import json
import math
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from xbench.errors import UserError

# A file that changed more recently than this could change again and keep its timestamp.
_SETTLED_SECONDS = 3
_DEFAULT_MEGABYTES = 500
# Another process may be reading a shared file that was wanted more recently than this.
_IN_USE_SECONDS = 600
# The share of the limit that a process may store before it trims the cache again.
_SLACK = 0.01
_untrimmed: dict[Path, float] = {}


class Cached(NamedTuple):
    content: bytes
    sources: dict[str, str]  # the digest of each file that went into it


def folder() -> Path:
    if chosen := os.environ.get("XBENCH_CACHE"):
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xbench"


def digest(*parts: str | bytes) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(hashlib.sha256(os.fsencode(part)).digest())
    return hashed.hexdigest()[:32]


def file_digest(path: Path | str) -> str:
    """Of its content. A file that has not been touched is read once."""
    status = os.stat(path)
    read = _settled_digest.__wrapped__ if time.time() - status.st_ctime < _SETTLED_SECONDS else _settled_digest
    return read(os.fspath(path), status.st_ino, status.st_ctime_ns)


@functools.lru_cache(maxsize=4096)
def _settled_digest(path: str, _inode: int, _changed: int) -> str:
    with open(path, "rb", buffering=0) as file:
        return digest(file.readall())


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder from which files can be renamed into the cache."""
    parent = folder() / "scratch"
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent) as path:
        yield Path(path)


def shared(name: str, make: Callable[[Path], object]) -> Path:
    """A file or folder that all kernels use. The first process to want it makes it, while the others wait."""
    path = folder() / "shared" / name
    if not path.exists():
        from filelock import FileLock

        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"), scratch() as work:
            if not path.exists():
                make(work / name)
                (work / name).replace(path)
    _mark_used(path)
    return path


def has_shared(name: str) -> bool:
    return os.path.exists(folder() / "shared" / name)


def load(key: str, root: Path) -> Cached | None:
    """What is stored under `key`, if it is whole and every file that went into it is still the same."""
    try:
        header, _, content = _path(key).read_bytes().partition(b"\n")
        whole, sources = json.loads(header)
        if whole != digest(content) or sources != _digests(root, sources):
            return None
    except (OSError, ValueError, TypeError):
        return None
    _mark_used(_path(key))
    return Cached(content, sources)


def store(key: str, content: bytes, root: Path, sources: Iterable[str], work: Path) -> Cached:
    entry, partial = Cached(content, _digests(root, sources)), work / key
    partial.write_bytes(json.dumps([digest(content), entry.sources]).encode() + b"\n" + content)
    _path(key).parent.mkdir(parents=True, exist_ok=True)
    partial.replace(_path(key))
    _trim_after(len(content))
    return entry


def _trim_after(stored: int) -> None:
    """Looking at every file can take as long as a build, so a process does it at first and then now and again."""
    cache = folder()
    _untrimmed[cache] = _untrimmed.get(cache, math.inf) + stored
    if _untrimmed[cache] > _limit_bytes() * _SLACK:
        _untrimmed[cache] = 0
        _trim()


def _trim() -> None:
    """Removes what was used longest ago, until what may be removed is within the limit."""
    found = []
    for path in (*folder().glob("kernels/*/*"), *folder().glob("shared/*")):
        with suppress(OSError):  # another process is trimming too
            status = path.stat()
            if path.parent.name != "shared" or time.time() - status.st_mtime > _IN_USE_SECONDS:
                found.append((status.st_mtime, status.st_size, path))
    excess = sum(size for _, size, _ in found) - _limit_bytes()
    for _, size, path in sorted(found):
        if excess <= 0:
            return
        excess -= size
        with suppress(OSError), scratch() as bin:
            path.replace(bin / path.name)


def _limit_bytes() -> float:
    given = os.environ.get("XBENCH_CACHE_MB") or str(_DEFAULT_MEGABYTES)
    if not given.strip().isdecimal():
        raise UserError(f"XBENCH_CACHE_MB is '{given}'. Give the kernel cache's limit as a whole number of megabytes.")
    return int(given) * 1e6


def _mark_used(path: Path) -> None:
    with suppress(OSError):  # the cache may be another user's
        os.utime(path)


def _path(key: str) -> Path:
    return folder() / "kernels" / key[:2] / key


def _digests(root: Path, sources: Iterable[str]) -> dict[str, str]:
    return {name: file_digest(os.path.join(root, name)) for name in sources}
