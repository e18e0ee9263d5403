"""Timing by traces: what each further launch adds to a replay, so that the replay's own cost cancels.

That is the launch period. Dispatch prepares a launch while the one before it runs, so the period is the longer of
two times, not their sum: the time to dispatch, and the kernels' time plus a short gap.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from statistics import median
from typing import Protocol

from xbench.analysis.medians import MIN_SAMPLES, median_error
from xbench.devices.base import Timing, TimingRequest
from xbench.devices.sampling import Sampler, sample

Enqueue = Callable[[], object]  # adds one launch to the queue; it has run once before
# Records that many launches. Until it is left, its Sampler times one replay of them.
Capture = Callable[[int], AbstractContextManager[Sampler]]

# Long enough that the host's jitter, some tens of microseconds, is about 1% of a sample.
LONG_TRACE_US = 3000.0
# The long trace holds this many times the launches of the short one.
TRACE_RATIO = 4
# Enough to fill LONG_TRACE_US with the quickest program.
MAX_TRACE_LAUNCHES = 1024
# A period above this is the kernels' own. It is some 200 times what dispatching to a whole grid takes.
LONGEST_DISPATCH_US = 1000.0
FIRST_SPIN_CYCLES = 2048
# Times count as the same within this share, or within this many standard errors.
SAME_SHARE = 0.05
SAME_ERRORS = 3
# A baseline under this share of the period cannot make a change between rounds, whatever it really takes.
SLIGHT_BASELINE = 0.02


class Queue(Protocol):
    def period(self, launches: Sequence[Enqueue]) -> AbstractContextManager[Sampler]:
        """How often these launches can be repeated, in turn. Two such samplers can exist at once."""

    def spinner(self, cycles: int) -> Enqueue:
        """One kernel on one core, which only waits. It cannot be made while a sampler exists."""


def time_by_traces(queue: Queue, program: Enqueue, baseline: Enqueue | None, request: TimingRequest) -> Timing:
    """A baseline's samples are what it takes with its dispatch hidden, so that they can be taken off the period."""
    floor = _periods(queue, queue.spinner(0))
    period = _periods(queue, program)
    is_bound = False
    if median(period) < LONGEST_DISPATCH_US:
        own = _with_dispatch_hidden(queue, program, period, floor, replace(request, reps=MIN_SAMPLES))
        # Behind a launch that is shorter still, the spinner's own dispatch may show.
        is_bound = not _same(own, period) or _same(own, floor)
    baseline_samples: tuple[float, ...] = ()
    if baseline:
        baseline_samples = _with_dispatch_hidden(queue, baseline, _periods(queue, baseline), floor, request)
        is_bound |= median(baseline_samples) > SLIGHT_BASELINE * median(period) and _same(baseline_samples, floor)
    with queue.period([program]) as take:
        samples, _ = sample(take, None, request)
    return Timing("trace", samples, baseline_samples, is_dispatch_bound=is_bound)


def _periods(queue: Queue, launch: Enqueue) -> list[float]:
    with queue.period([launch]) as take:
        first = take()
        return [first] if first > 2 * LONGEST_DISPATCH_US else [first, *(take() for _ in range(MIN_SAMPLES - 1))]


def _with_dispatch_hidden(
    queue: Queue, launch: Enqueue, period: Sequence[float], floor: Sequence[float], request: TimingRequest
) -> tuple[float, ...]:
    """What the launch adds after a spinner, during which both are dispatched."""
    if median(period) >= LONGEST_DISPATCH_US:
        with queue.period([launch]) as take:
            return sample(take, None, request)[0]
    spinner = _spinner_that_outlasts(queue, median(period) + median(floor))
    with queue.period([spinner]) as alone, queue.period([spinner, launch]) as both:
        return sample(lambda: both() - alone(), None, request)[0]


def _spinner_that_outlasts(queue: Queue, period_us: float) -> Enqueue:
    """Any dispatch that fits in that period is over before the spinner ends."""
    cycles = FIRST_SPIN_CYCLES
    while (lasts := median(_periods(queue, spinner := queue.spinner(cycles)))) < period_us:
        cycles = round(cycles * (1.25 * period_us / lasts if lasts > period_us / 3 else 4))
    return spinner


def _same(first: Sequence[float], second: Sequence[float]) -> bool:
    errors = [median_error(samples) for samples in (first, second) if len(samples) >= MIN_SAMPLES]
    margin = max(SAME_SHARE * median(second), SAME_ERRORS * math.hypot(*errors))
    return abs(median(first) - median(second)) <= margin


@contextmanager
def time_per_launch(capture: Capture, room: int) -> Iterator[Sampler]:
    """The two traces grow until the longer is long enough, or until they would hold more than `room` launches."""
    with ExitStack() as stack:
        short, long = 1, TRACE_RATIO
        replay_long = stack.enter_context(capture(long))
        # Three tries, since a first replay is slow and any one may be interrupted.
        while any(replay_long() < LONG_TRACE_US for _ in range(3)):
            if long * TRACE_RATIO > min(MAX_TRACE_LAUNCHES, room - long):
                break
            stack.close()
            short, long = long, long * TRACE_RATIO
            replay_long = stack.enter_context(capture(long))
        replay_short = stack.enter_context(capture(short))
        replay_short()
        yield lambda: (replay_long() - replay_short()) / (long - short)
