"""The processes, other than this run's workers, that have a chip open."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from xbench.devices.cards import PciChip

IN_ANOTHER_CONTAINER = 0


def others_on(chip: PciChip, workers: Collection[int]) -> list[int]:
    """A worker leads a session, which holds whatever it starts."""
    return sorted(pid for pid in chip.holders or () if pid not in workers and _session(pid) not in workers)


def is_running(pid: int) -> bool:
    return pid == IN_ANOTHER_CONTAINER or _session(pid) is not None


def who(pids: Collection[int]) -> str:
    return " and ".join(map(_described, pids))


def _session(pid: int) -> int | None:
    with suppress(ProcessLookupError):
        return os.getsid(pid) if pid else None
    return None


def _described(pid: int) -> str:
    if pid == IN_ANOTHER_CONTAINER:
        return "a process in another container"
    with suppress(OSError, KeyError):
        folder = Path(f"/proc/{pid}")
        return f"process {pid} ({(folder / 'comm').read_text().strip()}, of {folder.owner()})"
    return f"process {pid}"
