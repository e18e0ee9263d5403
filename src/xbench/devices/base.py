"""The Device protocol, and the plain data that crosses it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median_low
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

if TYPE_CHECKING:
    import numpy as np

    from xbench.hardware.device_info import DeviceInfo, Placement
    from xbench.hardware.program import Program
    from xbench.hardware.tensors import Core, TensorSpec


class Variations(Protocol):
    """Other ways that a launch could have gone. Each runs it again on the tensors as they are."""

    unwritten_reads: int  # how many places read bytes that nothing had written
    stray_reads: list[str]  # a finding for each place that read outside its tensor
    hints: Callable[[], list[str]]  # gives what could explain a wrong result, slowly
    cycles: int  # of the launch as it did go
    draws: int  # over how many launches its time must be a median, this one included

    def describe(self, read: int) -> str: ...

    def refill(self, reads: Sequence[int]) -> None:
        """With other values in the bytes that those places read."""

    def garble(self, reads: Sequence[int]) -> None:
        """With other values in what those stray reads fetch."""

    def tensors(self) -> dict[str, np.ndarray]:
        """What all of them hold now, each under a name for messages. It runs nothing."""

    def shake(self, seed: int) -> None:
        """With random delays."""

    def redraw(self, draw: int) -> int:
        """With other values of the waits that the chip itself chooses at random. Gives its cycles."""


def median_of_draws(first: float, variations: Sequence[Variations | None], again: Callable[[int], float]) -> float:
    """Of a time that random waits can move. `again` gives it for another draw of them."""
    draws = max((each.draws for each in variations if each), default=1)
    return median_low([first, *map(again, range(1, draws))])


@dataclass(frozen=True)
class Observations:
    """What a device noticed while it ran a program."""

    counters: Mapping[str, Any] = field(default_factory=dict)  # numbers or text; each is stored as xb_<name>
    files: Mapping[str, Path] = field(default_factory=dict)  # by kind; each path is stored as xb_<kind>_file
    notes: tuple[str, ...] = ()  # warnings for the user
    variations: Variations | None = field(default=None, compare=False)  # from a device that can make them

    def __or__(self, other: Observations) -> Observations:
        return Observations(
            {**self.counters, **other.counters}, {**self.files, **other.files}, self.notes + other.notes
        )


@dataclass(frozen=True)
class Op:
    """A host function that launches stock ttnn ops, in place of a Program."""

    name: str
    # Gets ttnn and the tensors, by name and in their true dtypes. It may return new ttnn tensors by those names.
    call: Callable[[Any, Mapping[str, Any]], Mapping[str, Any] | None]


def nothing() -> None:
    pass


@dataclass(frozen=True)
class TimingRequest:
    reps: int | None  # how many samples; None samples until the median is steady or the budget ends
    budget_s: float
    profile: bool
    file_stem: Path  # files that timing makes are named from this; its folder exists
    beside_op: bool = False  # the time will be compared with an Op's, so the method must be one that can time an Op
    what_if_s: float = 60  # how long a profile may spend on trying changes to a model
    restore: Callable[[], object] = nothing  # puts back the memory that the checked launch started from
    changed_input: Callable[[], str | None] = nothing  # names a buffer that the launch changes, and is no output
    checked: Observations | None = None  # of this very program, from that memory. A model need not run it again


class Dispatched(NamedTuple):
    """One launch, as the model of dispatch takes it. Times are in microseconds."""

    kernels: float  # from the first one's start to the last one's end
    gap: float  # the least time from the end of the launch before
    send: float
    send_binaries: float  # the part of `send` that has to wait if the ring is full
    ring_bytes: int


@dataclass(frozen=True)
class Timing:
    method: Literal["stamps", "trace", "profiler", "kernel", "host", "model"]
    samples_us: tuple[float, ...]  # none if the device's times are absent
    baseline_samples_us: tuple[float, ...] = ()
    observations: Observations = Observations()
    is_dispatch_bound: bool = False  # the samples then say how fast launches can follow each other, and no more
    has_relaunched: bool = True  # so that memory holds what a timed launch of the program left
    launches: tuple[Dispatched, ...] = ()  # from the emulator: each program that the samples cover, in order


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

    def launch(self, program: Program | Op) -> Observations:
        """Fills all CB memory that no tensor backs with `arrays.POISON_WORD`, then runs the program once."""

    def time(self, program: Program | Op, baseline: Program | Op | None, request: TimingRequest) -> Timing:
        """Every launch that it times follows `request.restore`. A method that cannot do that gives no samples to a
        program that changes an input. `program` runs last, so that its outputs can be checked.
        """

    def clock_offsets(self, cores: Sequence[Core]) -> np.ndarray:
        """By how many cycles each one's wall clock is ahead of the first one's."""

    def close(self) -> None: ...


def untimed(reason: str) -> Timing:
    return Timing("host", (), observations=Observations(notes=(f"It has no time: {reason}",)), has_relaunched=False)
