"""Paths that ttnn can build from. It pastes them into its compiler's command line unquoted."""

import contextlib
import hashlib
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from xbench.devices.ttnn.chips import kernel_cache
from xbench.digests import digest_of
from xbench.errors import Invalid

UNSAFE = re.compile(r"[^\w./+-]")


def _is_plain(text: str) -> bool:
    return not UNSAFE.search(text)


def plain_source(source: Path) -> Path:
    if not _is_plain(source.name):
        raise Invalid(f"ttnn cannot build a file named '{source.name}': leave spaces and punctuation out of its name")
    return plain_folder(source.parent) / source.name


def plain_folder(folder: Path) -> Path:
    """The folder or a link to it. The link has the same name in every run, so that ttnn's cache still serves."""
    if _is_plain(str(folder)):
        return folder
    link = kernel_cache() / "xbench-links" / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
    link.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError):
        link.symlink_to(folder)
    return link


def among_links(text: str, name: str, folders: Sequence[Path]) -> Path:
    """A file with this text, beside links to all that `folders` hold. Every ttnn searches a kernel's own folder."""
    entries = {entry.name: entry for folder in reversed(folders) for entry in sorted(folder.glob("*"))}
    home = kernel_cache() / "xbench-links" / digest_of(text, name, list(map(str, entries.values())))
    file = home / f"xbench_{name}"
    if not file.exists():
        home.mkdir(parents=True, exist_ok=True)
        for entry in entries.values():
            with contextlib.suppress(FileExistsError):
                (home / entry.name).symlink_to(entry)
        with tempfile.NamedTemporaryFile("w", dir=home, encoding="utf-8", delete=False) as written:
            written.write(text)
        os.replace(written.name, file)
    return file
