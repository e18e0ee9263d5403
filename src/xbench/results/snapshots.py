"""Copies of the sources that runs were built from, named by their content."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from xbench.errors import UserError
from xbench.results.files import write_atomically, writing_to

# 64 bits: no collision among any number of edits that people can make.
DIGEST_LENGTH = 16


def snapshot_digest(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()[:DIGEST_LENGTH]


def snapshot_path(outputs: Path, digest: str) -> Path:
    if not re.fullmatch(f"[0-9a-f]{{{DIGEST_LENGTH}}}", digest):
        raise UserError(f"{digest!r} is not a source_digest, which is {DIGEST_LENGTH} hexadecimal digits.")
    return Path(outputs) / "snapshots" / digest


def save_snapshot(outputs: Path, files: Mapping[str, bytes]) -> str:
    """Stores `files`, by relative path, and returns their digest. Mends a stored copy that was edited or cut short."""
    for name in files:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or not path.parts:
            raise UserError(f"Cannot snapshot '{name}': the name leads outside the snapshot.")
    digest = snapshot_digest(files)
    folder = snapshot_path(outputs, digest)
    with writing_to(outputs):
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            if not (folder / name).is_file() or (folder / name).read_bytes() != content:
                write_atomically(Path(outputs), folder / name, content)
    return digest


def read_snapshot(outputs: Path, digest: str) -> dict[str, bytes]:
    """The files that were saved under `digest`. An error if they are gone or are no longer what was saved."""
    folder = snapshot_path(outputs, digest)
    try:
        files = {
            Path(parent, name).relative_to(folder).as_posix(): Path(parent, name).read_bytes()
            for parent, _, names in os.walk(folder)
            for name in names
            if not parent.endswith("/__pycache__")
        }
    except OSError as error:
        raise UserError(f"The snapshot {folder} cannot be read: {error.strerror}.") from error
    if snapshot_digest(files) != digest:
        raise UserError(f"The snapshot {folder} {'has been changed since it was saved' if files else 'is missing'}.")
    return files
