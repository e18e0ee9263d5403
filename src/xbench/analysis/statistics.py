"""Is a difference between two sets of runs real? Pure functions; times are compared by their logarithms.

A run's median is off by its sampling error and by that run's drift, which no number of samples averages away. This is
the two-level model of Kalibera and Jones, "Rigorous benchmarking in reasonable time" (ISMM 2013).
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import NamedTuple

from xbench.analysis.medians import CONFIDENCE, quantile
from xbench.errors import UserError

# Consecutive samples are correlated, so their spread understates the median's error. It counts as at least this
# share of the assumed drift, which keeps false verdicts clear of 1% rather than at it.
MIN_NOISE_IN_DRIFTS = 0.5
# Repeated runs overrule an assumed spread when, were it right, they would scatter this much less than 1 time in 100.
SURPRISE = 0.01
# In the pooled drift, a point's variance counts as at most this many times the median point's.
OUTLIER_VARIANCES = 20
# "same" also needs an interval that could not hide a change of several floors.
SAME_WITHIN_FLOORS = 3


@dataclass(frozen=True)
class Thresholds:
    min_change: float = 0.02
    min_change_us: float = 30 / 1350  # 30 cycles of Blackhole's clock
    confidence: float = CONFIDENCE
    drift: float = 0.01  # the standard deviation between runs of the same code, unless repeats show more

    def __post_init__(self) -> None:
        for name in ("min_change", "drift"):
            if not 0 <= getattr(self, name) < 1:
                raise UserError(f"{name} is a fraction from 0 to below 1 (2% is 0.02), not {getattr(self, name)}.")
        if not 0 <= self.min_change_us < math.inf:
            raise UserError(f"min_change_us is a time of 0 or more, not {self.min_change_us}.")
        if not 0.5 <= self.confidence < 1:
            raise UserError(f"confidence is a fraction from 0.5 to below 1 (99% is 0.99), not {self.confidence}.")


class Repeats(NamedTuple):
    """A point's time over independent runs."""

    time: float  # the geometric mean of their medians
    runs: int
    noise: float  # the mean squared relative error of one median; NaN if a run has a single sample
    scatter: float  # the sum of squares of their logarithms about the mean


class Drift(NamedTuple):
    variance: float
    freedom: float = math.inf  # finite when it rests on a few runs rather than on the assumed value


def is_surprising(observed: float, expected: float, freedom: int) -> bool:
    """Whether a sample variance is too large for the expected one, by the chi-squared test."""
    return observed > expected and observed > expected * _chi_squared_limit(freedom)


@cache
def _chi_squared_limit(freedom: int) -> float:
    from scipy.special import chdtri

    return float(chdtri(freedom, SURPRISE)) / freedom


def summarize(times: Sequence[float], errors: Sequence[float]) -> Repeats:
    """Of runs with these medians and relative standard errors."""
    count = len(times)
    logs = [math.log(time / times[0]) for time in times]
    mean = sum(logs) / count
    noise = sum(error * error for error in errors) / count
    return Repeats(times[0] * math.exp(mean), count, noise, sum((log - mean) ** 2 for log in logs))


def pool_drift(points: Iterable[Sequence[Repeats]], assumed: float) -> Drift:
    """The drift between runs: the assumed one, or more if the points' repeats show more. A point is its sides.

    It is never less. Repeats are mostly taken minutes apart and rounds days apart, so quiet repeats prove little.
    """
    observed = [found for sides in points if (found := _own_spread(sides)) is not None]
    if not observed:
        return Drift(assumed**2)
    cap = OUTLIER_VARIANCES * max(median(variance for variance, _, _ in observed), assumed**2)
    total = sum(freedom for _, _, freedom in observed)
    variance = sum(min(variance, cap) * freedom for variance, _, freedom in observed) / total
    noise = sum(min(noise, cap) * freedom for _, noise, freedom in observed) / total
    # All points of a run may drift together, so more points do not count as more evidence.
    freedom = max(freedom for _, _, freedom in observed)
    overruled = is_surprising(variance, assumed**2 + noise, freedom)
    return Drift(max(variance - noise, assumed**2), freedom if overruled else math.inf)


def _own_spread(sides: Sequence[Repeats]) -> tuple[float, float, int] | None:
    """The variance between one point's runs, how much of it is sampling noise, and its degrees of freedom."""
    freedom = sum(side.runs - 1 for side in sides)
    if not freedom:
        return None
    noise = sum(side.noise * (side.runs - 1) for side in sides if not math.isnan(side.noise))
    return sum(side.scatter for side in sides) / freedom, noise / freedom, freedom


def margin(sides: Sequence[Repeats], drift: Drift, thresholds: Thresholds) -> float:
    """Half the width of the interval for the logarithm of one side's time, or of two sides' ratio. May be infinite."""
    least_noise = (MIN_NOISE_IN_DRIFTS * thresholds.drift) ** 2
    variance, weight, repeated, blind = 0.0, 0.0, False, False
    for side in sides:
        variance += (drift.variance + (side.noise if side.noise > least_noise else least_noise)) / side.runs
        weight += 1 / side.runs
        repeated = repeated or side.runs > 1
        blind = blind or math.isnan(side.noise)
    half_width = quantile(thresholds.confidence, drift.freedom) * math.sqrt(variance)
    own = _own_spread(sides) if repeated else None
    if own is None:
        return math.inf if blind else half_width
    own_variance, _, freedom = own
    if blind or is_surprising(own_variance, variance / weight, freedom):
        return max(half_width, quantile(thresholds.confidence, freedom) * math.sqrt(own_variance * weight))
    return half_width


def verdict(time_a: float, time_b: float, half_width: float, thresholds: Thresholds) -> str:
    floor = max(thresholds.min_change, thresholds.min_change_us / time_a)
    ratio = time_b / time_a
    if abs(ratio - 1) <= floor:
        return "same" if half_width <= math.log1p(SAME_WITHIN_FLOORS * floor) else "unsure"
    if abs(math.log(ratio)) <= half_width:
        return "unsure"
    return "faster" if ratio < 1 else "slower"


def geometric_mean(values: Sequence[float]) -> float | None:
    return math.exp(math.fsum(map(math.log, values)) / len(values)) if values else None
