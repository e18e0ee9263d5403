"""Measuring one point on an open device: check it, then time it."""

import hashlib
from dataclasses import replace
from pathlib import Path

from xbench.config.point import Point
from xbench.devices.base import Device, Observations, TimingRequest
from xbench.errors import Mismatch
from xbench.experiment.planning.kernels import kernel_source
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.plan import in_the_baseline
from xbench.experiment.planning.steps import Steps, bind, rebind
from xbench.experiment.schema import values
from xbench.experiment.sources.defines import doubts
from xbench.experiment.sources.tree import quoted_names, snapshotted
from xbench.experiment.verifying.checks import run_checks
from xbench.experiment.verifying.digest import output_digest
from xbench.experiment.verifying.metrics import work_out_metrics
from xbench.hardware.program import Program
from xbench.runner.worker.bench import Bench
from xbench.runner.worker.messages import Outcome
from xbench.runner.worker.noise import summarise
from xbench.runner.worker.timing import time_launch
from xbench.runner.worker.variations import Reruns


def measure(point: Point, device: Device, outcome: Outcome, logs: Path) -> None:
    """Fills in `outcome` as it goes, so that a point that fails keeps its notes. Times and metrics come last."""
    options = point.options
    bench, baseline, repeats = _set_up(point, device, outcome)
    verified: dict[str, None] = {}
    for repeat in range(repeats):
        launch = bench.new_launch(repeat)
        steps = bind(launch, checking=options.verify)
        timed = rebind(launch, steps, checking=False)
        if repeat == 0:
            outcome.columns["xb_program"] = _program_digest(launch, timed)
            _note_doubts(launch, steps, outcome)
        reruns = Reruns(bench, launch, steps, bench.run(launch, steps))
        if repeat == 0:
            outcome.columns["output_digest"] = output_digest(launch)
        if options.verify:
            when = f"launch {repeat + 1} of {repeats}: " if repeats > 1 else ""
            verified |= dict.fromkeys(reruns.check(when))
        reruns.shake(options.run.shake, options.run.shake_seed, options.verify)
    time_us: float | None = None
    time_columns: dict[str, object] = {}
    if options.time:
        has_op = any(kernel.op is not None for kernel in launch.plan.sections.kernels.values())
        stem = logs / f"point-{point.index}"
        request = TimingRequest(options.reps, options.run.budget, options.prof, stem, has_op, options.timeout / 4)
        time_us, time_columns = _time(bench, launch, timed, baseline, request, options.verify and timed is steps)
    metrics = work_out_metrics(launch, time_us, bench.counters, outcome.note)
    outcome.columns |= metrics | {f"xb_{name}": value for name, value in bench.counters.items()}
    outcome.columns |= {"verified": list(verified)} | time_columns


def rehearse(point: Point, device: Device) -> None:
    """Launches each program that `measure` would, to see that it ends."""
    bench, baseline, repeats = _set_up(point, device, Outcome("ok"))
    for repeat in range(repeats):
        launch = bench.new_launch(repeat)
        steps = bind(launch, checking=point.options.verify)
        reruns = Reruns(bench, launch, steps, bench.run(launch, steps))
        if point.options.verify:
            reruns.follow_unwritten()
        reruns.shake(point.options.run.shake, point.options.run.shake_seed, verify=False)
    if point.options.time and (timed := rebind(launch, steps, checking=False)) is not steps:
        bench.run(launch, timed)
    if baseline:
        bench.run(*baseline)


def _set_up(point: Point, device: Device, outcome: Outcome) -> tuple[Bench, tuple[Launch, Steps] | None, int]:
    plan = point.plan(device.info)
    plan.check_requirements()
    bench = Bench(device, plan, point.options.time, outcome)
    baseline = None
    if point.options.time and plan.baseline:
        with in_the_baseline():
            launch = bench.new_launch(0, plan.baseline)
            baseline = launch, bind(launch, checking=False)
    repeats = plan.scope.read(plan.sections.repeats, "repeats", values.positive) if point.options.verify else 1
    return bench, baseline, repeats


def _check_after_timing(bench: Bench, launch: Launch, steps: Steps) -> None:
    try:
        run_checks(launch, lambda other: bench.run(other, steps))
    except Mismatch as error:
        raise Mismatch(f"after timing: {error}", error.arrays) from None


def _time(
    bench: Bench,
    launch: Launch,
    steps: Steps,
    baseline: tuple[Launch, Steps] | None,
    request: TimingRequest,
    check_again: bool,
) -> tuple[float | None, dict[str, object]]:
    """The time that metrics may use, and the row's columns of time."""
    launch.read_all()  # timing overwrites the device's copy, and metrics are of the checked launch
    info, is_one_step = bench.device.info, len(steps) == 1
    # A model answers from the launch that it has just made, unless another comes between.
    is_relaunched = info.times != "modelled" or request.profile or launch.plan.sections.timer or baseline
    check_again = check_again and bool(is_relaunched)
    # So that a timed launch which writes nothing fails, and each step gets what the ones before it leave.
    if not is_one_step or (check_again and info.times != "modelled"):
        bench.upload(launch)
    if baseline:
        bench.upload(baseline[0], only_its_own=True)
    timing, step_times = time_launch(bench, launch, steps, baseline, request)
    if check_again:
        again = launch.again()
        # A kernel that changes its inputs has by now been applied to its own results many times.
        works_in_place = any(tensor.changed for tensor in launch.tensors.values() if not tensor.is_output)
        if works_in_place or not is_one_step or not all(isinstance(step, Program) for step in steps.values()):
            bench.run(again, steps, observe=False)
        _check_after_timing(bench, again, steps)
    columns: dict[str, object] = {f"xb_step_{number}_us": time for number, time in step_times.items()}
    if timing is None or not timing.samples_us:
        return None, columns
    times = summarise(timing)
    bench.observe(Observations(notes=times.warnings))
    return times.usable_us, columns | times.columns()


def _program_digest(launch: Launch, steps: Steps) -> str:
    """Of what the formulas came to, which the host file may take from anywhere. Seeded args are left out."""
    described: list[object] = [list(launch.plan.tensors.values())]
    for number, step in steps.items():
        if isinstance(step, Program):
            kernels = [replace(kernel, source=Path(), include_paths=(), root=None) for kernel in step.kernels]
            if launch.plan.scope.has_drawn:
                kernels = [replace(kernel, common_args=(), runtime_args={}) for kernel in kernels]
            described += [number, kernels, step.cbs, step.semaphores]
    return hashlib.sha256(repr(described).encode(errors="backslashreplace")).hexdigest()[:16]


def _note_doubts(launch: Launch, steps: Steps, outcome: Outcome) -> None:
    plan = launch.plan
    kernels = [kernel for step in steps.values() if isinstance(step, Program) for kernel in step.kernels]
    if plan.snapshot and any(kernel.defines or kernel.named_args for kernel in kernels):
        files = [
            snapshotted(plan.snapshot, kernel_source(plan, k.name), quoted_names(k.defines)).files for k in kernels
        ]
        for doubt in doubts(kernels, files):
            outcome.note(doubt)
