"""A point that an experiment file describes, as Benches."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from xbench.analysis.programs import program_name
from xbench.analysis.signatures import signature_of
from xbench.devices.base import Device, Memory, Observations, Op
from xbench.digests import digest_of
from xbench.experiment.defines import doubts
from xbench.experiment.planning.kernels import kernel_source
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.plan import Plan, in_the_baseline
from xbench.experiment.planning.steps import bind, rebind
from xbench.experiment.schema import values
from xbench.experiment.verifying.checks import compared_values, run_checks
from xbench.experiment.verifying.metrics import work_out_metrics
from xbench.experiment.verifying.timer import read_cycles, timer_tensors
from xbench.hardware.arrays import as_bits, poison
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import Program
from xbench.inputs.tree import quoted_names, snapshotted
from xbench.measuring.bench import Bench
from xbench.measuring.measure import Method, measure
from xbench.measuring.outcome import Outcome


class DescribedBench(Bench):
    def __init__(self, device: Device, memory: Memory, launch: Launch, baseline: Launch | None, verify: bool) -> None:
        self.device, self._memory, self.checked, self._baseline = device, memory, launch, baseline
        self.steps = steps = bind(launch, checking=verify)
        self.timed = rebind(launch, steps, checking=False)
        if baseline:
            with in_the_baseline():
                self.baseline = bind(baseline, checking=False)
        self._latest: Launch | None = launch

    def restore(self) -> None:
        self._upload(self.checked)
        for name, tensor in self._baseline.tensors.items() if self._baseline else ():
            if tensor.device_name != name:
                self._memory.write(tensor.device_name, tensor.initial)

    def launch(self, step: Program | Op) -> Observations:
        observed = self.device.launch(step)
        self.checked.read_back = self._memory.read
        return observed

    def outputs(self) -> list[np.ndarray]:
        """The timer's tensor is left out, as it holds times."""
        self.checked.read_all()
        skipped = timer_tensors(self.checked.plan)
        return [t.data for name, t in sorted(self.checked.tensors.items()) if name not in skipped and t.changed]

    def compared(self) -> dict[str, np.ndarray]:
        return {f"check '{name}'": values for name, values in compared_values(self._results()).items()}

    def check(self) -> list[str]:
        return run_checks(self._results(), self._run_from)

    def changed_input(self) -> str | None:
        """Also an output that a step changes after another has written it."""
        for launch, steps in ((self.checked, self.timed), (self._baseline, self.baseline)):
            self.restore()
            tensors = launch.tensors if launch else {}
            before = {name: as_bits(tensor.initial) for name, tensor in tensors.items()}
            for step in steps.values():
                self.launch(step)
                for name, tensor in tensors.items():
                    after = as_bits(self._memory.read(tensor.device_name))
                    was_blank = tensor.is_output and before[name] == as_bits(tensor.initial)
                    if ((after != before[name]) & ~np.asarray(was_blank)).any():
                        return f"the tensor '{name}'"
                    before[name] = after
        return None

    def own_timer(self, is_baseline: bool) -> Callable[[], float] | None:
        launch = self._baseline if is_baseline and self._baseline else self.checked
        launch.read_back = self._memory.read
        return (lambda: read_cycles(launch.again())) if launch.plan.sections.timer else None

    def _upload(self, launch: Launch) -> None:
        if self.checked.read_back:
            self._latest = None
        for tensor in launch.tensors.values():
            self._memory.write(tensor.device_name, tensor.initial)
        for guard in (guard for pair in launch.plan.guards.values() for guard in pair):
            self._memory.write(guard.name, poison(guard))

    def _results(self) -> Launch:
        self._latest = self._latest or self.checked.again()
        return self._latest

    def _run_from(self, launch: Launch) -> None:
        self._upload(launch)
        for step in self.steps.values():
            self.launch(step)


def measure_described(
    plan_on: Callable[[DeviceInfo], Plan], device: Device, emulator: Device | None, method: Method, outcome: Outcome
) -> None:
    """`emulator` is for preflight."""
    plan, last = plan_on(device.info), list[DescribedBench]()

    def described() -> Iterator[Bench]:
        for bench in _benches(plan, device, method):
            if not last:
                _describe(bench, outcome)
            last[:] = [bench]
            yield bench

    if method.timing and any(kernel.op is not None for kernel in plan.sections.kernels.values()):
        method = method._replace(timing=replace(method.timing, beside_op=True))
    measure(described(), _benches(plan_on(emulator.info), emulator, method) if emulator else None, method, outcome)
    time_us = outcome.times.usable_us if outcome.times else None
    outcome.metrics = work_out_metrics(last[0].checked.scope, time_us, outcome.counters, outcome.note)


def _benches(plan: Plan, device: Device, method: Method) -> Iterator[DescribedBench]:
    """One for each checked launch, with fresh random data."""
    plan.check_requirements()
    specs = plan.specs(with_baseline=bool(method.timing))
    memory, baseline = device.allocate(specs), None
    offsets = cache(device.clock_offsets)
    plan.clock_offsets = lambda cores: offsets(tuple(cores)).copy()
    if method.timing and plan.baseline:
        with in_the_baseline():
            baseline = Launch(plan.baseline, specs, memory.placements)
    repeats = plan.scope.read(plan.sections.repeats, "repeats", values.positive) if method.verify else 1
    for repeat in range(repeats):
        bench = DescribedBench(device, memory, Launch(plan, specs, memory.placements, repeat), baseline, method.verify)
        bench.when = f"launch {repeat + 1} of {repeats}: " if repeats > 1 else ""
        yield bench


def _describe(bench: DescribedBench, outcome: Outcome) -> None:
    plan = bench.checked.plan
    names = plan.present(plan.sections.kernels, "kernels")
    name = program_name(list(names), [spec.shape for spec in plan.tensors.values()])
    outcome.columns |= {"xb_name": name, "xb_launches": 1, "xb_program": _program_digest(bench)}
    kernels = [kernel for step in bench.steps.values() if isinstance(step, Program) for kernel in step.kernels]
    tensors = [(bench.checked.tensors[name].is_output, (spec.shape, spec.form)) for name, spec in plan.tensors.items()]
    sides = ([tensor for is_output, tensor in tensors if is_output == wanted] for wanted in (False, True))
    outcome.columns["xb_signature"] = signature_of(kernels, *sides).to_json()
    if plan.snapshot and any(kernel.defines or kernel.named_args for kernel in kernels):
        sources = (snapshotted(plan.snapshot, kernel_source(plan, k.name), quoted_names(k.defines)) for k in kernels)
        for doubt in doubts(kernels, [source.files for source in sources]):
            outcome.note(doubt)


def _program_digest(bench: DescribedBench) -> str:
    """Of what the formulas came to, which the host file may take from anywhere. Seeded args are left out."""
    plan = bench.checked.plan
    described: list[object] = [(spec.shape, spec.dtype, spec.layout, spec.memory) for spec in plan.tensors.values()]
    for step in (step for step in bench.timed.values() if isinstance(step, Program)):
        for kernel in step.kernels:
            described += [
                kernel.digest,
                kernel.defines,
                kernel.compile_args,
                kernel.named_args,
                *map(tuple, kernel.cores),
            ]
            described += [*vars(kernel.config).values(), kernel.opt_level]
            described += [] if plan.scope.has_drawn else [kernel.common_args, *kernel.runtime_args.values()]
        described += [(cb.index, cb.pages, cb.page_bytes, cb.dtype) for cb in step.cbs]
        described += [(each.id, each.initial) for each in step.semaphores]
    return digest_of(*described)
