"""What `measure` needs of a launch. Each source of Programs has its own kind of Bench."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType

import numpy as np

from xbench.devices.base import Device, Observations, Op, Timing, TimingRequest, Variations
from xbench.hardware.program import Program

Steps = Mapping[int, Program | Op]


class Bench(ABC):
    """Programs with their tensors on a device. What it says of results is of the latest launch."""

    device: Device
    steps: Steps  # as they are checked
    timed: Steps  # as they are timed: the same object, unless their builds differ
    baseline: Steps = MappingProxyType({})
    when = ""  # starts the message of a mismatch

    @abstractmethod
    def restore(self) -> None:
        """Gives memory what the checked launch starts from."""

    @abstractmethod
    def outputs(self) -> list[np.ndarray]:
        """What the checked launch produced, for its digest. It is asked for before any other launch."""

    @abstractmethod
    def compared(self) -> dict[str, np.ndarray]:
        """The values that decide whether the launch is right, each under a name for messages."""

    @abstractmethod
    def changed_input(self) -> str | None:
        """A buffer whose values a timed launch changes, and that is no output. It may launch to find out."""

    def check(self) -> list[str]:
        """The names of the checks that passed. Raises Mismatch. A script's own checks come later, and only once."""
        return []

    def own_timer(self, is_baseline: bool) -> Callable[[], float] | None:
        """Reads the cycles that the kernels counted themselves, if they do."""
        return None

    def launch(self, step: Program | Op) -> Observations:
        return self.device.launch(step)

    def time(self, step: Program | Op, baseline: Program | Op | None, request: TimingRequest) -> Timing:
        return self.device.time(step, baseline, request)

    def run(self, steps: Steps) -> list[Observations]:
        self.restore()
        return [self.launch(step) for step in steps.values()]

    def vary(self, steps: Steps, observed: Sequence[Observations], how: Callable[[Variations], object]) -> None:
        """Runs steps again in another way. Those that have none launch as they did."""
        self.restore()
        for step, seen in zip(steps.values(), observed, strict=True):
            if seen.variations:
                how(seen.variations)
            else:
                self.launch(step)


def together(observed: Sequence[Observations]) -> Observations:
    """Of several steps. Amounts add up; for any other counter, and for a file, the last step that has one counts."""
    counters: dict[str, object] = {}
    for name, value in (item for one in observed for item in one.counters.items()):
        is_an_amount = name.endswith(("_bytes", "simulated_cycles")) and value is not None
        counters[name] = (counters.get(name) or 0) + value if is_an_amount else value
    files = {kind: path for one in observed for kind, path in one.files.items()}
    return Observations(counters, files, tuple(note for one in observed for note in one.notes))
