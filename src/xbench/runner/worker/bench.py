"""One point's tensors on a device: putting values in them, launching over them, and keeping what the device saw."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from xbench.devices.base import Device, Observations, Op, RunsOps, Variations
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.plan import Plan
from xbench.experiment.planning.steps import Steps
from xbench.hardware.arrays import poison
from xbench.hardware.program import Program
from xbench.runner.worker.messages import Outcome


class Bench:
    def __init__(self, device: Device, plan: Plan, with_baseline: bool, outcome: Outcome) -> None:
        self.device, self._plan, self._outcome = device, plan, outcome
        self._specs = plan.specs(with_baseline)
        self.memory = device.allocate(self._specs)
        self.counters: dict[str, Any] = {}

    def new_launch(self, repeat: int, plan: Plan | None = None) -> Launch:
        return Launch(plan or self._plan, self._specs, self.memory.placements, repeat)

    def upload(self, launch: Launch, only_its_own: bool = False) -> None:
        """`only_its_own` is for a baseline, and leaves alone what it shares with the point."""
        for name, tensor in launch.tensors.items():
            if not only_its_own or tensor.device_name != name:
                self.memory.write(tensor.device_name, tensor.initial)
        if not only_its_own:
            for guard in (guard for pair in self._plan.guards.values() for guard in pair):
                self.memory.write(guard.name, poison(guard))

    def run(self, launch: Launch, steps: Steps, observe: bool = True) -> list[Observations]:
        """Uploads the launch's tensors and launches its steps. After that its tensors have `data`."""
        self.upload(launch)
        observed = [self.launch(step) for step in steps.values()]
        launch.read_back = self.memory.read
        if observe:
            self.observe(together(observed))
        return observed

    def launch(self, step: Program | Op) -> Observations:
        if isinstance(step, Op) and self.device.info.times == "modelled":
            from xbench.scripts.lookalike import run_op

            return run_op(self.device, step)
        return cast(RunsOps, self.device).launch(step)

    def vary(self, steps: Steps, observed: Sequence[Observations], how: Callable[[Variations], None]) -> None:
        """Launches steps again in another way. Those that have none launch as they did."""
        for step, seen in zip(steps.values(), observed, strict=True):
            if seen.variations:
                how(seen.variations)
            else:
                self.launch(step)

    def observe(self, observed: Observations) -> None:
        self.counters |= observed.counters
        self._outcome.files |= observed.files
        for note in observed.notes:
            self._outcome.note(note)


def together(observed: list[Observations]) -> Observations:
    """Of several steps. Amounts add up; for any other counter, and for a file, the last step that has one counts."""
    if len(observed) == 1:
        return observed[0]
    counters: dict[str, Any] = {}
    for name, value in (item for one in observed for item in one.counters.items()):
        is_an_amount = name.endswith(("_bytes", "simulated_cycles")) and value is not None
        counters[name] = (counters.get(name) or 0) + value if is_an_amount else value
    files = {kind: path for one in observed for kind, path in one.files.items()}
    return Observations(counters, files, tuple(note for one in observed for note in one.notes))
