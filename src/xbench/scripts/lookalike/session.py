"""What the look-alike stands on in this process. Like ttnn's own state, it is global."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from xbench.emu.device import Emulator
    from xbench.hardware.device_info import DeviceInfo
    from xbench.scripts.bench import ScriptBench
    from xbench.scripts.files import KernelFiles
    from xbench.scripts.lookalike.device import MeshDevice


class Observer(Protocol):
    def launch(self, bench: ScriptBench) -> object: ...

    def watching(self) -> AbstractContextManager[None]: ...

    def note(self, text: str) -> None: ...

    def untimed(self, what: str) -> None: ...

    def signpost(self, header: object) -> None: ...


class Unobserved:
    """For an experiment's `op`, which is measured as a whole."""

    watching = staticmethod(nullcontext)

    def launch(self, bench: ScriptBench) -> None:
        bench.launch(bench.call.program)

    def note(self, text: object) -> None:
        pass

    untimed = signpost = note


@dataclass
class Session:
    info: DeviceInfo  # before a script's choices, such as `l1_small_size`
    open_emulator: Callable[[DeviceInfo], Emulator]
    files: KernelFiles
    observer: Observer
    device: MeshDevice | None = None
    default_device: MeshDevice | None = None


_sessions: list[Session] = []


def current() -> Session:
    if not _sessions:
        raise RuntimeError("xbench's look-alike of ttnn has a device only in the script's own process, not in a child.")
    return _sessions[-1]


@contextmanager
def within(session: Session) -> Iterator[None]:
    _sessions.append(session)
    try:
        yield
    finally:
        _sessions.pop()
        session.files.close()
