"""What a script's process is told, and what it tells."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from xbench.devices.base import Timing, TimingRequest
from xbench.devices.settings import DeviceSettings
from xbench.hardware.device_info import DeviceInfo


@dataclass(frozen=True)
class Order:
    script: Path | None  # None runs pytest
    args: tuple[str, ...]
    settings: DeviceSettings
    request: TimingRequest  # each program's files are named from its `file_stem`
    seed: int
    time: bool
    preflight: bool
    timeout_s: float
    shake_seeds: Sequence[int] = ()
    mirror: Path | None = None  # stands for `/`, with a stored round's files in it
    python_path: tuple[str, ...] = ()  # pytest's, which depends on how it was started
    tests_done: frozenset[str] = frozenset()  # by an earlier process, which did not survive the last of them

    @property
    def overdue(self) -> str:
        return f"not finished after timeout={self.timeout_s:g} seconds"


@dataclass
class Launched:
    """A distinct program. It is sent before its first launch too, which the process may not survive."""

    number: int
    kept: dict[Path, bytes]
    generated: dict[str, bytes]
    timing: Timing | None = None
    output_digest: str | None = None
    notes: list[str] = field(default_factory=list)
    unwritten: str | None = None  # where bytes that nothing wrote reach its tensors


@dataclass
class Trial:
    """A script's run, or one test of a file. It is sent as it begins, with no status, and again as it ends."""

    file: Path
    test: str | None = None
    status: str | None = None
    message: str = ""
    info: DeviceInfo | None = None  # of the device that it opened
    programs: list[Launched] = field(default_factory=list)
    modules: dict[Path, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    timed_out: bool = False

    @property
    def test_name(self) -> str | None:
        return self.test and self.test.partition("::")[2]


@dataclass(frozen=True)
class Finished:
    exit_status: int
