"""The kernel cache on disk. Files appear whole or not at all, so any number of processes may share it."""

import functools
import hashlib
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

# A file that changed more recently than this could change again and keep its timestamp.
_SETTLED_SECONDS = 3


def folder() -> Path:
    if chosen := os.environ.get("XBENCH_CACHE"):
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xbench"


def digest(*parts: str | bytes) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(hashlib.sha256(os.fsencode(part)).digest())
    return hashed.hexdigest()[:32]


def file_digest(path: Path) -> str:
    """Of its content. A file that has not been touched is read once."""
    status = path.stat()
    if time.time() - status.st_ctime < _SETTLED_SECONDS:
        return digest(path.read_bytes())
    return _settled_digest(path, status.st_ino, status.st_ctime_ns)


@functools.lru_cache(maxsize=4096)
def _settled_digest(path: Path, _inode: int, _changed: int) -> str:
    return digest(path.read_bytes())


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
    return path


def load(key: str, root: Path) -> bytes | None:
    """The ELF file stored under `key`, if it is whole and every file that went into it is still the same."""
    try:
        header, _, elf = _entry(key).read_bytes().partition(b"\n")
        record = json.loads(header)
        return elf if record == _record(elf, root, record["sources"]) else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def store(key: str, elf: bytes, root: Path, sources: Iterable[str], work: Path) -> None:
    partial = work / key
    partial.write_bytes(json.dumps(_record(elf, root, sources)).encode() + b"\n" + elf)
    _entry(key).parent.mkdir(parents=True, exist_ok=True)
    partial.replace(_entry(key))


def _entry(key: str) -> Path:
    return folder() / "kernels" / key[:2] / key


def _record(elf: bytes, root: Path, sources: Iterable[str]) -> dict[str, object]:
    return {"elf": digest(elf), "sources": {name: file_digest(root / name) for name in sources}}
