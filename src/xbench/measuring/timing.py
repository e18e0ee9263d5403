"""Timing a launch: by the device, step by step, or by the kernels' own timer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from operator import methodcaller
from statistics import median

from xbench.devices.base import Observations, Op, Timing, TimingRequest, median_of_draws, untimed
from xbench.devices.sampling import sample
from xbench.hardware.program import Program
from xbench.measuring.bench import Bench, Steps, together
from xbench.measuring.noise import summarise
from xbench.measuring.outcome import Outcome

NOT_TOGETHER = (
    "slow dispatch starts cores one by one, so a timer would not see them contend. Use device.dispatch=worker."
)


def time_bench(bench: Bench, checked: Sequence[Observations], request: TimingRequest, outcome: Outcome) -> bool:
    """Says whether memory now holds what a timed launch of the checked build left, which can be checked again."""
    has_op = any(isinstance(step, Op) for step in (*bench.timed.values(), *bench.baseline.values()))
    request = replace(request, changed_input=cache(bench.changed_input), beside_op=request.beside_op or has_op)
    is_checked_build, times = bench.timed is bench.steps, bench.device.info.times
    # A model's profile does not change the kernels' own count. A card's does.
    by_timer = bench.own_timer(False) and times != "absent" and (times == "modelled" or not request.profile)
    if request.profile or not by_timer:
        timing = _by_the_device(bench, checked if is_checked_build else (), request, outcome)
    if by_timer:
        timing = _by_its_timer(bench, request, outcome)
    if timing.samples_us:
        outcome.times, outcome.launches = summarise(timing), timing.launches
        outcome.observe(Observations(notes=outcome.times.warnings))
    return timing.has_relaunched and is_checked_build


def _by_the_device(bench: Bench, checked: Sequence[Observations], request: TimingRequest, outcome: Outcome) -> Timing:
    steps, baseline = bench.timed, bench.baseline
    if len(steps) == 1 and len(baseline) <= 1:
        request = replace(request, restore=bench.restore, checked=checked[0] if checked else None)
        timing = bench.time(next(iter(steps.values())), next(iter(baseline.values()), None), request)
        outcome.observe(timing.observations)
        return timing
    request = replace(request, budget_s=request.budget_s / (len(steps) + len(baseline)))
    of_baseline = list(_each_step(bench, baseline, (), replace(request, profile=False)))
    of_steps = dict(zip(steps, _each_step(bench, steps, checked, request), strict=True))
    medians = {number: median(timing.samples_us or [0]) for number, timing in of_steps.items()}
    for number, timing in of_steps.items():
        outcome.files |= {f"step_{number}_{kind}": path for kind, path in timing.observations.files.items()}
        if timing.samples_us and not timing.is_dispatch_bound:
            outcome.counters[f"step_{number}_us"] = medians[number]
    # The slowest step comes last, so that the row's profile is of that one.
    outcome.observe(together([of_steps[number].observations for number in sorted(steps, key=medians.__getitem__)]))
    own = list(of_steps.values())
    is_whole = all(timing.samples_us for timing in (*own, *of_baseline))
    return replace(
        own[-1],
        samples_us=_summed(own) if is_whole else (),
        baseline_samples_us=_summed(of_baseline),
        launches=tuple(launch for timing in own for launch in timing.launches),
        is_dispatch_bound=any(timing.is_dispatch_bound for timing in (*own, *of_baseline)),
    )


def _each_step(bench: Bench, steps: Steps, checked: Sequence[Observations], request: TimingRequest) -> Iterator[Timing]:
    """A step starts from what the steps before it leave."""
    for position, (number, step) in enumerate(steps.items()):
        stem = request.file_stem.with_name(f"{request.file_stem.name}-step-{number}")
        restore = partial(bench.run, {earlier: steps[earlier] for earlier in list(steps)[:position]})
        seen = checked[position] if checked else None
        yield bench.time(step, None, replace(request, file_stem=stem, restore=restore, checked=seen))


def _summed(timings: Sequence[Timing]) -> tuple[float, ...]:
    """As many totals as the step with the fewest samples allows."""
    return tuple(map(sum, zip(*(timing.samples_us for timing in timings), strict=False)))


def _by_its_timer(bench: Bench, request: TimingRequest, outcome: Outcome) -> Timing:
    def one_sample(steps: Steps, read_cycles: Callable[[], float] | None) -> float:
        assert read_cycles
        observed = bench.run(steps)
        outcome.observe(whole := together(observed))

        def redraw(draw: int) -> float:
            bench.vary(steps, observed, methodcaller("redraw", draw))
            return read_cycles()

        cycles = median_of_draws(read_cycles(), [seen.variations for seen in observed], redraw)
        return cycles / float(whole.counters.get("clock_mhz") or bench.device.info.clock_mhz)

    cores = {
        core for step in bench.timed.values() if isinstance(step, Program) for k in step.kernels for core in k.cores
    }
    if bench.device.info.dispatch == "slow" and len(cores) > 1:
        outcome.observe((refusal := untimed(NOT_TOGETHER)).observations)
        return refusal
    is_modelled = bench.device.info.times == "modelled"
    own = partial(one_sample, bench.timed, bench.own_timer(False))
    of_baseline = partial(one_sample, bench.baseline, bench.own_timer(True)) if bench.baseline else None
    samples = sample(own, of_baseline, replace(request, reps=1) if is_modelled else request)
    return Timing("model" if is_modelled else "kernel", *samples)
