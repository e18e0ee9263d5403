"""Collecting samples of a measured time until there are enough."""

import statistics
import time
from collections.abc import Callable, Sequence

from xbench.analysis.medians import MIN_SAMPLES, median_error
from xbench.devices.base import TimingRequest

Sampler = Callable[[], float]  # gives microseconds

# Bounds a row's size when launches are quick and never settle.
MAX_SAMPLES = 1000
# A quarter of the 2% that counts as a change between rounds.
STEADY_ERROR = 0.005


def _is_steady(totals: Sequence[float], baselines: Sequence[float]) -> bool:
    """A baseline's error counts against the total, since an empty program's few cycles may never settle."""
    if len(totals) < MIN_SAMPLES:
        return False
    allowed = STEADY_ERROR * abs(statistics.median(totals))
    return all(median_error(samples) <= allowed for samples in (totals, baselines) if samples)


def sample(
    program: Sampler, baseline: Sampler | None, request: TimingRequest
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Samples of the program and of its baseline, taken in turns so that drift hits both. The program runs last."""
    deadline = time.monotonic() + request.budget_s
    totals: list[float] = []
    baselines: list[float] = []
    while True:
        if baseline:
            request.restore()
            baselines.append(baseline())
        request.restore()
        totals.append(program())
        if request.reps is not None:
            done = len(totals) >= request.reps
        else:
            steady = _is_steady(totals, baselines)
            done = steady or len(totals) >= MAX_SAMPLES or (len(totals) >= 3 and time.monotonic() >= deadline)
        if done:
            return tuple(totals), tuple(baselines)
