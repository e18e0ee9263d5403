"""Writing into the outputs folder so that a kill, a power cut or a full disk leaves whole files only."""

import os
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from xbench.errors import UserError

STAGING = ".staging"
LOCK = ".rounds.lock"
# Files' names begin with their time in this form, so that they sort by it.
STAMP = "%Y%m%dT%H%M%S-%f"
# What would conflict in a merge, or be changed by a checkout.
GIT_FILES = {
    ".gitignore": f"/{STAGING}/\n/{LOCK}\n/report*.html\n",
    ".gitattributes": "/snapshots/** -text\n/manifests/** -text\n",
}
# No process works on a file that has been idle this long, even allowing for the clocks of a cluster.
ABANDONED_S = 2 * 3600


class StoreWarning(UserWarning):
    """Something that a reader of the stored rows should know, such as a file that was left out."""


def warn(message: str) -> None:
    warnings.warn(message, StoreWarning, stacklevel=3)


@contextmanager
def writing_to(outputs: Path) -> Iterator[None]:
    """Turns the system's refusal into a message for the user."""
    try:
        yield
    except OSError as error:
        raise UserError(
            f"Cannot write to {outputs}: {error.strerror or error}. Rows stored so far are safe. "
            "Free some space or choose another folder with outputs=DIR; resume=1 runs only the missing points."
        ) from error


def write_atomically(outputs: Path, path: Path, content: bytes) -> None:
    """`path` appears whole or not at all, and is on the disk when this returns."""
    staged = outputs / STAGING / os.urandom(12).hex()
    staged.parent.mkdir(parents=True, exist_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with staged.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
    sync_folder(path.parent)


def stamp_of(path: Path) -> str:
    return "-".join(path.name.split("-")[:2])


def prepare_for_git(outputs: Path) -> None:
    for name, content in GIT_FILES.items():
        if not (outputs / name).exists():
            write_atomically(outputs, outputs / name, content.encode())


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # network filesystems may refuse it
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def is_abandoned(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > ABANDONED_S


def clear_staging(outputs: Path) -> None:
    """Removes what killed processes left half written."""
    for path in (outputs / STAGING).glob("*"):
        with suppress(OSError):
            if is_abandoned(path):
                path.unlink()
