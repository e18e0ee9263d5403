"""The Device protocol, and the plain data that crosses it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    import numpy as np

    from xbench.hardware.device_info import DeviceInfo, Placement
    from xbench.hardware.program import Program
    from xbench.hardware.tensors import TensorSpec


@dataclass(frozen=True)
class Observations:
    """What a device noticed while it ran a program."""

    counters: Mapping[str, Any] = field(default_factory=dict)  # numbers or text; each is stored as xb_<name>
    files: Mapping[str, Path] = field(default_factory=dict)  # by kind; each path is stored as xb_<kind>_file
    notes: tuple[str, ...] = ()  # warnings for the user


@dataclass(frozen=True)
class TimingRequest:
    reps: int | None  # how many samples; None samples until the median is steady or the budget ends
    budget_s: float
    profile: bool
    file_stem: Path  # files that timing makes are named from this; its folder exists


@dataclass(frozen=True)
class Timing:
    method: Literal["trace", "profiler", "kernel", "host", "model"]
    samples_us: tuple[float, ...]
    baseline_samples_us: tuple[float, ...] = ()
    observations: Observations = Observations()


class Memory(Protocol):
    """The tensors of one point. Arrays have the logical shape, and the type that `arrays.numpy_dtype` gives."""

    @property
    def placements(self) -> Mapping[str, Placement]: ...

    def write(self, name: str, values: np.ndarray) -> None: ...

    def read(self, name: str) -> np.ndarray: ...


class Device(Protocol):
    """An open device. Its methods raise a PointFailure for what ends only the point."""

    @property
    def info(self) -> DeviceInfo: ...

    def allocate(self, specs: Sequence[TensorSpec]) -> Memory:
        """Starts a point: frees the last one's tensors, and places these next to each other, in order."""

    def launch(self, program: Program) -> Observations:
        """Fills all CB memory that no tensor backs with `arrays.POISON_WORD`, then runs the program once."""

    def time(self, program: Program, baseline: Program | None, request: TimingRequest) -> Timing:
        """Runs `program` last, so that its outputs can be checked. Not called if the device's times are absent."""

    def close(self) -> None: ...
