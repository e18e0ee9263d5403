"""Locks that all xbench processes on a machine share, whoever runs them and wherever their outputs go."""

import fcntl
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from xbench.runner.worker.process import Stopped

# Not the user's own temporary folder: all users must meet at one place.
LOCKS = Path("/tmp")
KeepWaiting = Callable[[], bool]  # pauses between tries


class Lock:
    """It is on a folder, which another user can open, unlike a lock file. Closing it lets go."""

    def __init__(self, name: str) -> None:
        folder = LOCKS / f"xbench-{quote(name, safe=':')}"
        with suppress(FileExistsError):
            folder.mkdir()
            folder.chmod(0o755)
        self._descriptor = os.open(folder, os.O_RDONLY)

    def try_to_take(self, shared: bool = False) -> bool:
        with suppress(BlockingIOError):
            fcntl.flock(self._descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            return True
        return False

    def take(self, keep_waiting: KeepWaiting, shared: bool = False) -> None:
        while not self.try_to_take(shared):
            if not keep_waiting():
                raise Stopped

    def release(self) -> None:
        fcntl.flock(self._descriptor, fcntl.LOCK_UN)

    def close(self) -> None:
        os.close(self._descriptor)


class BoardLock:
    """Workers whose chips are on one board share it, and all leave it for a reset.

    A reset first shuts the door, so that no worker comes in while it waits for the others to end their points.
    """

    def __init__(self, name: str) -> None:
        self._door, self._room = Lock(f"door-{name}"), Lock(f"board-{name}")

    def enter(self, keep_waiting: KeepWaiting) -> None:
        self._door.take(keep_waiting, shared=True)
        self._room.take(keep_waiting, shared=True)
        self._door.release()

    def is_to_be_reset(self) -> bool:
        is_open = self._door.try_to_take(shared=True)
        self._door.release()
        return not is_open

    def clear(self, keep_waiting: KeepWaiting) -> None:
        """Returns when nobody else is inside. It stays so until `leave`."""
        self.leave()
        self._door.take(keep_waiting)
        self._room.take(keep_waiting)

    def leave(self) -> None:
        self._room.release()
        self._door.release()

    def close(self) -> None:
        self._room.close()
        self._door.close()
