"""Keeps two xbench processes off one card, whoever runs them and wherever their outputs go."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from xbench.runner.worker.process import Stopped

# Not the user's own temporary folder: all users must meet at one place.
LOCKS = Path("/tmp")


@contextmanager
def holding_card(name: str | None, keep_waiting: Callable[[], bool]) -> Iterator[None]:
    """`keep_waiting` pauses between tries. The lock is on a folder, which another user can open, unlike a lock file."""
    if name is None:
        yield
        return
    folder = LOCKS / f"xbench-card-{quote(name, safe='')}"
    with suppress(FileExistsError):
        folder.mkdir()
        folder.chmod(0o755)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if not keep_waiting():
                raise Stopped
        yield
    finally:
        os.close(descriptor)
