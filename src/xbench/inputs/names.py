"""How snapshots name files.

A workspace's file is kernels/..., or beside that folder. One given by an absolute path is external/<that path>, and one
n folders above the workspace is above<n>/...: so includes between files keep working inside a snapshot.
"""

import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

KERNELS = "kernels"
EXPERIMENTS = "experiments/"
GENERATED = "generated/"  # a script's inline kernels, and those that it wrote
IMPORTS = "imported/"  # what a profiler's file says of its programs
# Any quoted or bracketed name after `#include` or in a `#define`, which may be included later.
INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*(?:include|define[ \t]+\w+)[ \t]*["<]([^">\r\n]+)[">]', re.M)
_CODE = re.compile(
    rf"({GENERATED}.*|{IMPORTS}.*\.programs|{EXPERIMENTS}.*\.yaml|.*\.(py|[ch]|cc|hh|[chit]pp|[ch]xx|in[cl]))", re.S
)


def is_code(name: str) -> bool:
    return bool(_CODE.fullmatch(name))


def snapshot_name(written: str) -> str:
    """The name of a path as an experiment writes it: absolute, or relative to kernels/."""
    path = os.path.expanduser(written)
    if posixpath.isabs(path):
        return "external" + posixpath.normpath(path)
    name = posixpath.normpath(f"{KERNELS}/{path}")
    ups = name.split("/").count("..")
    return f"above{ups}/{name[3 * ups :]}".rstrip("/") if ups else name


def name_of(path: Path, roots: Sequence[Path]) -> str:
    """Of a file at an absolute path."""
    root = next((root for root in roots if path.is_relative_to(root)), None)
    return path.relative_to(root).as_posix() if root else snapshot_name(str(path))


def places_of(name: str, roots: Sequence[Path]) -> list[Path]:
    """Where the file of that name would be, in each workspace."""
    relative = re.sub(r"^above(\d+)/?", lambda match: "../" * int(match[1]), re.sub("^external/", "/", name))
    return [Path(os.path.abspath(root / relative)) for root in roots]


def original(name: str, roots: Sequence[Path]) -> Path:
    """The first of those places that exists. A file that is gone belongs to the user's own workspace."""
    places = places_of(name, roots)
    return next((path for path in places if os.path.exists(path)), places[0])


def as_written(message: str, snapshot: Path) -> str:
    """Names the user's own files in place of their copies, which nobody should edit."""
    copy = rf"{re.escape(str(snapshot))}/(?:external(?=/)|above(\d+)/)?"
    return re.sub(copy, lambda match: "../" * int(match[1] or 0), message)
