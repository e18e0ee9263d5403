"""What the look-alike stands on in this process. Like ttnn's own state, it is global."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xbench.emu.device import Emulator
    from xbench.hardware.device_info import DeviceInfo
    from xbench.scripts.files import KernelFiles
    from xbench.scripts.lookalike.device import MeshDevice
    from xbench.scripts.recorder import Launch


@dataclass
class Session:
    info: DeviceInfo  # before a script's choices, such as `l1_small_size`
    open_emulator: Callable[[DeviceInfo], Emulator]
    files: KernelFiles
    launch: Callable[[Launch], object]
    note: Callable[[str], None]
    watching: Callable[[], AbstractContextManager[None]] = nullcontext
    device: MeshDevice | None = None
    default_device: MeshDevice | None = None


_sessions: list[Session] = []


def current() -> Session:
    return _sessions[-1]


@contextmanager
def within(session: Session) -> Iterator[None]:
    _sessions.append(session)
    try:
        yield
    finally:
        _sessions.pop()
        session.files.close()
