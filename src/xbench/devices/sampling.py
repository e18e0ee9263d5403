"""Collecting samples of a measured time until there are enough."""

import math
import statistics
import time
from collections.abc import Callable, Sequence

from xbench.devices.base import TimingRequest

# Fewer samples than this say little about their own spread.
MIN_SAMPLES = 10
# Bounds a row's size when launches are quick and never settle.
MAX_SAMPLES = 1000
# A quarter of the 2% that counts as a change between rounds.
STEADY_ERROR = 0.005
# For normal data: sigma = 1.4826 MAD, and the median's standard error is sqrt(pi / 2) sigma / sqrt(n).
MAD_TO_MEDIAN_ERROR = 1.4826 * math.sqrt(math.pi / 2)


def median_error(samples: Sequence[float]) -> float:
    """The standard error of the median, from a spread that outliers do not move."""
    middle = statistics.median(samples)
    return MAD_TO_MEDIAN_ERROR * statistics.median(abs(s - middle) for s in samples) / math.sqrt(len(samples))


def is_steady(samples: Sequence[float]) -> bool:
    return len(samples) >= MIN_SAMPLES and median_error(samples) <= STEADY_ERROR * abs(statistics.median(samples))


def sample(
    program: Callable[[], float], baseline: Callable[[], float] | None, request: TimingRequest
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Samples of the program and of its baseline, taken in turns so that drift hits both. The program runs last."""
    deadline = time.monotonic() + request.budget_s
    totals: list[float] = []
    baselines: list[float] = []
    while True:
        if baseline:
            baselines.append(baseline())
        totals.append(program())
        if request.reps is not None:
            done = len(totals) >= request.reps
        else:
            steady = is_steady(totals) and (not baseline or is_steady(baselines))
            done = steady or len(totals) >= MAX_SAMPLES or (len(totals) >= 3 and time.monotonic() >= deadline)
        if done:
            return tuple(totals), tuple(baselines)
