"""Copies of the sources that runs were built from, named by their content."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath

from xbench.analysis.text import listing
from xbench.digests import DIGEST_LENGTH, content_hash
from xbench.errors import UserError
from xbench.inputs.names import is_code
from xbench.results.files import write_atomically, writing_to

# What file managers, editors and Python leave in a folder that they have opened.
_LITTER = re.compile(r"(^|/)(\.|#|__pycache__/|Thumbs\.db$|desktop\.ini$)|(~|\.bak|\.orig|:Zone\.Identifier)$")


def file_hashes(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: content_hash(content) for name, content in files.items()}


def snapshot_digest(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()[:DIGEST_LENGTH]


def snapshot_path(outputs: Path, digest: str) -> Path:
    if not re.fullmatch(f"[0-9a-f]{{{DIGEST_LENGTH}}}", digest):
        raise UserError(f"{digest!r} is not a source_digest, which is {DIGEST_LENGTH} hexadecimal digits.")
    return Path(outputs) / "snapshots" / digest


def _manifest_path(outputs: Path, digest: str) -> Path:
    return Path(outputs) / "manifests" / f"{digest}.json"


def save_snapshot(outputs: Path, files: Mapping[str, bytes]) -> str:
    """Stores `files`, by relative path, and returns their digest. Mends a stored copy that was edited or cut short."""
    for name in files:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or not path.parts:
            raise UserError(f"Cannot snapshot '{name}': the name leads outside the snapshot.")
    digest = snapshot_digest(files)
    folder = snapshot_path(outputs, digest)
    manifest = json.dumps(file_hashes(files), indent=1, sort_keys=True).encode()
    contents = {folder / name: content for name, content in files.items()} | {_manifest_path(outputs, digest): manifest}
    with writing_to(outputs):
        folder.mkdir(parents=True, exist_ok=True)
        for file, content in contents.items():
            if not file.is_file() or file.read_bytes() != content:
                write_atomically(Path(outputs), file, content)
    _refuse_stray_code(folder, _names(folder), files)
    return digest


def read_snapshot(outputs: Path, digest: str) -> dict[str, bytes]:
    """The files that were saved under `digest`. An error names those that are gone or are no longer what was saved."""
    folder = snapshot_path(outputs, digest)
    if not (present := _names(folder)) and digest != snapshot_digest({}):
        raise UserError(f"The snapshot {folder} is missing.")
    manifest = _manifest_path(outputs, digest)
    try:
        # The first release kept no manifests.
        saved = dict(json.loads(manifest.read_bytes())) if manifest.exists() else None
        files = {name: (folder / name).read_bytes() for name in present if saved is None or name in saved}
    except (OSError, ValueError, TypeError) as error:
        raise UserError(f"The snapshot {folder} or its manifest cannot be read: {error}.") from error
    if saved is None and snapshot_digest(files) != digest:
        files = {name: content for name, content in files.items() if not _LITTER.search(name)}
    if snapshot_digest(files) != digest:
        changed = sorted(name for name, _ in (saved or {}).items() - file_hashes(files).items())
        which = f"{listing(changed)} differs or is gone" if changed else f"it now holds {listing(sorted(files))}"
        raise UserError(f"The snapshot {folder} has been changed since it was saved: {which}.")
    _refuse_stray_code(folder, present, files)
    return files


def _names(folder: Path) -> list[str]:
    return [Path(parent, name).relative_to(folder).as_posix() for parent, _, names in os.walk(folder) for name in names]


def _refuse_stray_code(folder: Path, present: Iterable[str], saved: Collection[str]) -> None:
    if strays := [name for name in present if name not in saved and is_code(name) and not _LITTER.search(name)]:
        raise UserError(
            f"The snapshot {folder} has been changed since it was saved: it has gained {listing(strays)}, "
            "which a build might use. Remove that."
        )
