"""What the parent and a worker send each other."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xbench.devices.settings import DeviceSettings
from xbench.errors import ExperimentError
from xbench.hardware.device_info import DeviceInfo


@dataclass(frozen=True)
class Open:
    settings: DeviceSettings
    profile: bool
    log: Path  # for its output. It works in that folder


@dataclass(frozen=True)
class Opened:
    info: DeviceInfo
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Probe:
    """Asks for proof that the device runs kernels."""

    timeout_s: float


@dataclass(frozen=True)
class Rehearsed:
    """Preflight is over: the point's time limit starts again, and from now on it can harm the device."""


@dataclass
class Outcome:
    """What becomes one row. Most points have one; a script has one for each of its programs."""

    status: str
    message: str = ""
    columns: dict[str, Any] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    parameters: dict[str, Any] = field(default_factory=dict)  # those that tell it from the point's other rows
    stands_for_the_point: bool = False  # for resume, if the point has other rows or its sources were found late
    is_experiment_error: bool = False
    timed_out: bool = False

    @classmethod
    def of_mistake(cls, error: ExperimentError) -> "Outcome":
        outcome = cls("invalid", str(error), is_experiment_error=True)
        if isinstance(cause := error.__cause__, ImportError | OSError):
            missing = getattr(cause, "filename", None) or getattr(cause, "name", None) or "this machine"
            outcome.columns["xb_depends_on"] = json.dumps({str(missing): None})
        return outcome

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
