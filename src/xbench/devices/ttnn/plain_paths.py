"""ttnn pastes paths into its compiler's command line unquoted, so one with a space in it needs another name."""

import contextlib
import hashlib
import os
import re
from pathlib import Path

from xbench.devices.ttnn.chips import kernel_cache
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
