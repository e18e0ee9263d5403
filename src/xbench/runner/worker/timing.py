"""Timing a launch: by the device, step by step, or by the kernels' own timer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import methodcaller
from pathlib import Path
from statistics import median, median_low
from typing import cast

from xbench.devices.base import Observations, Op, RunsOps, Timing, TimingRequest
from xbench.devices.sampling import sample
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.steps import Steps
from xbench.experiment.verifying.timer import read_cycles, timer_tensors
from xbench.hardware.program import Program
from xbench.runner.worker.bench import Bench, together

OP_HAS_NO_TIME = "An op has no time on the emulator, which works out its result on the host."


def time_launch(
    bench: Bench, launch: Launch, steps: Steps, baseline: tuple[Launch, Steps] | None, request: TimingRequest
) -> tuple[Timing | None, dict[int, float]]:
    """The whole launch's timing, if it has one, and each step's time if there are several."""
    times = bench.device.info.times
    if launch.plan.sections.timer and times != "absent" and (times == "modelled" or not request.profile):
        if request.profile:
            _by_the_device(bench, steps, {}, request)
        return _by_its_timer(bench, (launch, steps), baseline, request), {}
    return _by_the_device(bench, steps, baseline[1] if baseline else {}, request)


def _by_the_device(
    bench: Bench, steps: Steps, baseline: Steps, request: TimingRequest
) -> tuple[Timing | None, dict[int, float]]:
    if len(steps) == 1 and len(baseline) <= 1:
        timing = _step(bench, next(iter(steps.values())), next(iter(baseline.values()), None), request)
        bench.observe(timing.observations if timing else Observations(notes=(OP_HAS_NO_TIME,)))
        return timing, {}
    plain = replace(request, profile=False, budget_s=request.budget_s / (len(steps) + len(baseline)))
    of_baseline = [_step(bench, step, None, plain) for step in baseline.values()]
    of_steps = {
        number: _step(bench, step, None, replace(plain, profile=request.profile, file_stem=_stem(request, number)))
        for number, step in steps.items()
    }
    timed = {number: timing for number, timing in of_steps.items() if timing}
    step_times = {number: median(timing.samples_us) for number, timing in timed.items() if timing.samples_us}
    # The slowest step comes last, so that the row's profile is of that one.
    observed = together([timed[number].observations for number in sorted(timed, key=lambda n: step_times.get(n, 0))])
    others = {f"step_{n}_{kind}": path for n, one in timed.items() for kind, path in one.observations.files.items()}
    bench.observe(replace(observed, files={**others, **observed.files}))
    all_timed = [timing for timing in (*of_steps.values(), *of_baseline) if timing]
    if len(all_timed) < len(steps) + len(baseline):
        bench.observe(Observations(notes=(OP_HAS_NO_TIME,)))
        return None, step_times
    total = Timing(
        all_timed[0].method,
        _summed(all_timed[: len(steps)]),
        _summed(all_timed[len(steps) :]),
        is_dispatch_bound=any(timing.is_dispatch_bound for timing in all_timed),
    )
    return total, {number: time for number, time in step_times.items() if not timed[number].is_dispatch_bound}


def _step(bench: Bench, step: Program | Op, baseline: Program | Op | None, request: TimingRequest) -> Timing | None:
    if bench.device.info.times == "modelled" and (isinstance(step, Op) or isinstance(baseline, Op)):
        bench.launch(step)  # the next step may need its result
        return None
    return cast(RunsOps, bench.device).time(step, baseline, request)


def _stem(request: TimingRequest, step: int) -> Path:
    return request.file_stem.with_name(f"{request.file_stem.name}-step-{step}")


def _summed(timings: Sequence[Timing]) -> tuple[float, ...]:
    """As many totals as the step with the fewest samples allows."""
    return tuple(map(sum, zip(*(timing.samples_us for timing in timings), strict=False)))


def _by_its_timer(
    bench: Bench, own: tuple[Launch, Steps], baseline: tuple[Launch, Steps] | None, request: TimingRequest
) -> Timing:
    is_modelled = bench.device.info.times == "modelled"
    of_baseline = _one_sample(bench, *baseline) if baseline else None
    samples = sample(_one_sample(bench, *own), of_baseline, replace(request, reps=1) if is_modelled else request)
    return Timing("model" if is_modelled else "kernel", *samples)


def _one_sample(bench: Bench, launch: Launch, steps: Steps) -> Callable[[], float]:
    def clear_timer() -> None:
        for tensor in (launch.tensors[name] for name in timer_tensors(launch.plan)):
            bench.memory.write(tensor.device_name, tensor.initial)

    def read_timer() -> float:
        again = launch.again()
        again.read_back = bench.memory.read
        return read_cycles(again)

    def take() -> float:
        clear_timer()
        observed = [bench.launch(step) for step in steps.values()]
        bench.observe(whole := together(observed))
        cycles = [read_timer()]
        for draw in range(1, max(each.variations.draws if each.variations else 1 for each in observed)):
            clear_timer()
            bench.vary(steps, observed, methodcaller("redraw", draw))
            cycles.append(read_timer())
        clock_mhz: float = whole.counters.get("clock_mhz") or bench.device.info.clock_mhz
        return median_low(cycles) / clock_mhz

    return take
