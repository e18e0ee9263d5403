"""Which files are tt-metal's own: those in a wheel's record, or in the commit that a checkout started from."""

import base64
import functools
import hashlib
import subprocess
from pathlib import Path


def is_among(root: Path, content: bytes) -> bool:
    in_wheel = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    in_git = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
    return not _hashes(root).isdisjoint((in_wheel, in_git))


def record_of(root: Path) -> Path | None:
    """A wheel's list of its files."""
    return max(root.parent.glob("ttnn-*-info/RECORD"), default=None) if root.name == "ttnn" else None


@functools.cache
def _hashes(root: Path) -> frozenset[str]:
    if record := record_of(root):
        return frozenset(line.partition(",sha256=")[2].partition(",")[0] for line in record.read_text().splitlines())
    if not (root / ".git").exists():
        return frozenset()
    # What the user has committed on a branch of their own is theirs.
    start = _git(root, "merge-base", "HEAD", "origin/HEAD").strip() or "HEAD"
    return frozenset(line.split()[2] for line in _git(root, "ls-tree", "-r", start, "ttnn", "tt_metal").splitlines())


def _git(root: Path, *words: str) -> str:
    return subprocess.run(["git", "-C", root, *words], capture_output=True, errors="replace").stdout
