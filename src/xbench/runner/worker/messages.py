"""What the parent and a worker send each other."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xbench.devices.settings import DeviceSettings
from xbench.hardware.device_info import DeviceInfo


@dataclass(frozen=True)
class Open:
    settings: DeviceSettings
    profile: bool


@dataclass(frozen=True)
class Opened:
    info: DeviceInfo
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Job:
    sections: dict[str, Any]
    parameters: dict[str, Any]
    snapshot: Path
    file_stem: Path
    seed: int
    verify: bool
    time: bool
    reps: int | None
    prof: bool
    budget_s: float
    preflight: bool
    timeout_s: float


@dataclass(frozen=True)
class Probe:
    """Asks for proof that the device runs kernels."""

    timeout_s: float


@dataclass(frozen=True)
class Rehearsed:
    """Preflight is over: the point's time limit starts again, and from now on it can harm the device."""


@dataclass
class Outcome:
    status: str
    message: str = ""
    columns: dict[str, Any] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_experiment_error: bool = False
    timed_out: bool = False
