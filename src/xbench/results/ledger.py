"""What was done to rounds: opened, given files, renamed, dropped or restored.

Each entry is a file of its own, with a name that no other store has, and is never changed. So two stores merge by
copying or through git with no conflict.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from xbench.errors import UserError
from xbench.results.columns import FORMAT_VERSION
from xbench.results.files import LOCK, STAMP, prepare_for_git, stamp_of, warn, write_atomically, writing_to

LEDGER = "rounds"
# Among a round's files, NAME#VARIANT is something that follows from NAME in one setting: which files a kernel's
# includes came to with some include paths, or the text of a script's inline kernel at one point.
VARIANT = "#"
# The lock is held for about a second at most, so a wait this long means a stopped process.
LOCK_TIMEOUT_S = 60
DAMAGE = (OSError, ValueError, KeyError, TypeError)


@dataclass(frozen=True)
class Entry:
    """One change to the round with this id. None changes nothing."""

    id: str
    opens: bool = False
    after: str | None = None  # the id of the round that was the latest when this one opened
    name: str | None = None
    note: str | None = None
    dropped: bool | None = None
    files: dict[str, str] = field(default_factory=dict)  # the SHA-256 of each file that a run used
    user: str | None = None  # a hash of the machine and the workspace that the run came from


@contextmanager
def locked(outputs: Path) -> Iterator[None]:
    """Whoever writes an entry holds this, from before it reads the rounds."""
    from filelock import FileLock, Timeout

    with writing_to(outputs):
        outputs.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(outputs / LOCK, timeout=LOCK_TIMEOUT_S):
                yield
        except Timeout as error:
            raise UserError(f"Another process has held {error.lock_file} for {LOCK_TIMEOUT_S} s.") from error


def write_entry(outputs: Path, entry: Entry) -> None:
    # Entries count in the order of their names, whatever the clocks of a cluster or of a colleague say.
    earlier = [datetime.strptime(stamp_of(path), STAMP).replace(tzinfo=timezone.utc) for path in _paths(outputs)[-1:]]
    moment = max([datetime.now(timezone.utc), *(last + timedelta(microseconds=1) for last in earlier)])
    content = {"format": FORMAT_VERSION} | {key: value for key, value in vars(entry).items() if value is not None}
    prepare_for_git(outputs)
    path = outputs / LEDGER / f"{moment:{STAMP}}-{os.urandom(4).hex()}.json"
    write_atomically(outputs, path, json.dumps(content, indent=1).encode())


def read_entries(outputs: Path) -> Iterator[tuple[str, Entry]]:
    """Oldest first, each with the stamp of its time."""
    for path in _paths(outputs):
        try:
            yield stamp_of(path), Entry(**read_content(path))
        except DAMAGE as error:
            warn(f"{path} is damaged or unreadable ({error}). What it says of a round is lost, but no row is.")


def _paths(outputs: Path) -> list[Path]:
    return sorted((outputs / LEDGER).glob(f"{'[0-9]' * 8}T{'[0-9]' * 6}-{'[0-9]' * 6}-*.json"), key=lambda p: p.name)


def read_content(path: Path) -> dict[str, Any]:
    content = dict(json.loads(path.read_bytes()))
    if (version := content.pop("format")) > FORMAT_VERSION:
        raise ValueError(f"it has format version {version}, and this xbench reads up to {FORMAT_VERSION}")
    return content
