"""What the parent and a worker send each other."""

from dataclasses import dataclass, field, replace

from xbench.devices.settings import DeviceSettings
from xbench.hardware.device_info import DeviceInfo
from xbench.inputs.reads import Reads
from xbench.measuring.outcome import Outcome
from xbench.runner.jobs import Job


@dataclass(frozen=True)
class Open:
    settings: DeviceSettings
    profile: bool


@dataclass(frozen=True)
class Opened:
    info: DeviceInfo
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Probe:
    """Asks for proof that the device runs kernels."""

    timeout_s: float


@dataclass(frozen=True)
class Order:
    job: Job
    settings: DeviceSettings  # as resolved
    info: DeviceInfo


@dataclass
class Reply:
    """Of a point, or of one of its tests."""

    outcomes: list[Outcome]
    reads: Reads = field(default_factory=Reads)
    test: str | None = None
    is_last: bool = True
    is_cut_short: bool = False  # the process is of no further use
    has_timed_out: bool = False  # on the device, which may be hung
    pytest_status: int = 0


@dataclass
class Checkpoint:
    """The time limit starts again. It also adds to what is stored if the process does not survive."""

    is_on_device: bool
    begun: Outcome | None = None  # the row of a script or test that has launched nothing yet
    launching: list[Outcome] = field(default_factory=list)
    reads: Reads = field(default_factory=Reads)
    test: str | None = None

    def go_on(self, later: "Checkpoint") -> None:
        self.is_on_device = later.is_on_device
        if later.begun:
            self.begun, self.launching, self.test, self.reads.generated = later.begun, [], later.test, {}
        self.launching += later.launching
        self.reads.add(later.reads)

    def cut_short(self, status: str, message: str, has_timed_out: bool) -> Reply:
        rows = self.launching or [self.begun or Outcome()]
        outcomes = [replace(row, status=status, message=message) for row in rows]
        return Reply(outcomes, self.reads, self.test, True, True, has_timed_out, pytest_status=1)


@dataclass(frozen=True)
class Running:
    """Says how far a long launch has got. It needs no answer, and gives no more time."""

    text: str
