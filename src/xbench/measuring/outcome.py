"""How one row's program ended."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xbench.devices.base import Dispatched, Observations
from xbench.emu.model.dispatch import period_us
from xbench.errors import ExperimentError, Invalid, PointFailure
from xbench.measuring.noise import Times


@dataclass
class Outcome:
    """Most points have one. A script has one for each of its programs, in each region."""

    status: str = "ok"
    message: str = ""
    columns: dict[str, Any] = field(default_factory=dict)  # those that hold whatever the status
    parameters: dict[str, Any] = field(default_factory=dict)  # those that tell it from the point's other rows
    notes: list[str] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)
    unwritten: str | None = None  # where bytes that nothing wrote reach results that are yet to be checked
    hints: Callable[[], list[str]] = list  # gives what could explain it, if those results turn out wrong
    is_experiment_error: bool = False
    # A row gets these only if it is ok.
    verified: list[str] = field(default_factory=list)
    counters: dict[str, Any] = field(default_factory=dict)
    times: Times | None = None
    launches: tuple[Dispatched, ...] = ()  # those that `times` cover, if the emulator timed them
    metrics: dict[str, float | None] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, Any]:
        """Hints need the worker's kernels."""
        return vars(self) | {"hints": list}

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def observe(self, observed: Observations) -> None:
        self.counters |= observed.counters
        self.files |= observed.files
        for note in observed.notes:
            self.note(note)

    def fail(self, error: PointFailure | ExperimentError) -> "Outcome":
        self.is_experiment_error = isinstance(error, ExperimentError)
        self.status, self.message = getattr(error, "status", Invalid.status), str(error)
        return self

    def results(self) -> dict[str, Any]:
        """The columns that only a pass earns."""
        if self.status != "ok":
            return {}
        counters = {f"xb_{name}": value for name, value in self.counters.items()}
        if self.launches:
            counters["xb_dispatched_programs"] = len(self.launches)
            counters["xb_modelled_with_dispatch_us"] = period_us(self.launches)
        return {"verified": self.verified} | self.metrics | counters | (self.times.columns() if self.times else {})
