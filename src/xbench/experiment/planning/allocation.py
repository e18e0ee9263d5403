"""Everything that one point asks the device to hold: its tensors, their guards, and what its baseline needs besides."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from xbench.errors import Invalid
from xbench.experiment import values
from xbench.experiment.planning.guards import guards_of
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.plan import Plan
from xbench.experiment.planning.point import Point
from xbench.hardware.device_info import Placement
from xbench.hardware.program import Program
from xbench.hardware.tensors import TensorSpec


@contextmanager
def _in_the_baseline() -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise Invalid(f"in the baseline, {error}") from None


class Allocation:
    def __init__(self, point: Point, snapshot: Path | None, with_baseline: bool) -> None:
        self.plan = Plan(point, snapshot)
        self.guards: dict[str, tuple[TensorSpec, TensorSpec]] = {}
        self.specs: list[TensorSpec] = []
        for name, spec in self.plan.tensors.items():
            words = point.scope.read(point.sections.tensors[name].guard, f"tensors.{name}.guard", values.integer)
            if words > 0:
                first, second = self.guards[name] = guards_of(spec, words, point.device)
                self.specs += [first, spec, second]
            else:
                self.specs.append(spec)

        # The baseline shares each tensor that is the same in both, since L1 may not hold two.
        self.baseline: Plan | None = None
        self.baseline_names: dict[str, str] = {}
        if with_baseline and (baseline := point.baseline()):
            with _in_the_baseline():
                baseline.borrow_empty_tensors(point)
                for name, spec in baseline.tensors.items():
                    if spec != self.plan.tensors.get(name):
                        self.baseline_names[name] = f"{name}.baseline"
                        self.specs.append(replace(spec, name=self.baseline_names[name]))
                self.baseline = Plan(baseline, snapshot, self.baseline_names)

    def bind(self, launch: Launch, placements: Mapping[str, Placement], checking: bool) -> Program:
        program = self.plan.bind(launch.scope, checking)
        self.plan.check_fits(program, placements, self.l1_floor(placements))
        return program

    def bind_baseline(self, placements: Mapping[str, Placement]) -> tuple[Launch, Program] | None:
        if self.baseline is None:
            return None
        launch = Launch(self.baseline.point, placements, 0, self.baseline_names)
        with _in_the_baseline():
            program = self.baseline.bind(launch.scope, checking=False)
            self.baseline.check_fits(program, placements, self.l1_floor(placements))
        return launch, program

    def l1_floor(self, placements: Mapping[str, Placement]) -> int:
        device = self.plan.point.device
        top = device.l1_bytes - device.l1_small_bytes
        return min((placements[spec.name].address for spec in self.specs if spec.memory == "l1"), default=top)
