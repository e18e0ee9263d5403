"""Is a difference between two sets of runs real? Pure functions; times are compared by their logarithms.

A run's median is off by its sampling error and by that run's drift, which no number of samples averages away. This is
the two-level model of Kalibera and Jones, "Rigorous benchmarking in reasonable time" (ISMM 2013).
The chance of a false verdict is held over a whole comparison by Holm's step-down method (Scand. J. Statist. 6, 1979).
report/assets/logic/statistics.js does the same in the page.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import median
from typing import NamedTuple

from xbench.analysis.medians import CONFIDENCE, quantile
from xbench.errors import UserError
from xbench.hardware.arch import ARCHS, BLACKHOLE

# Consecutive samples are correlated, so their spread understates the median's error. It counts as at least this
# share of the assumed drift, which keeps false verdicts clear of 1% rather than at it.
MIN_NOISE_IN_DRIFTS = 0.5
# Repeated runs overrule an assumed spread when, were it right, they would scatter this much less than 1 time in 100.
SURPRISE = 0.01
# In the pooled drift, a point's variance counts as at most this many times the median point's.
OUTLIER_VARIANCES = 20
# "same" also needs an interval that could not hide a change of several floors.
SAME_WITHIN_FLOORS = 3
MIN_CHANGE_CYCLES = 30


@dataclass(frozen=True)
class Thresholds:
    min_change: float = 0.02
    min_change_us: float | None = None  # by default, MIN_CHANGE_CYCLES of the chip's clock
    confidence: float = CONFIDENCE
    drift: float = 0.01  # the standard deviation between runs of the same code, unless repeats show more

    def __post_init__(self) -> None:
        for name in ("min_change", "drift"):
            if not 0 <= getattr(self, name) < 1:
                raise UserError(f"{name} is a fraction from 0 to below 1 (2% is 0.02), not {getattr(self, name)}.")
        if not 0 <= (self.min_change_us or 0) < math.inf:
            raise UserError(f"min_change_us is a time of 0 or more, not {self.min_change_us}.")
        if not 0.5 <= self.confidence < 1:
            raise UserError(f"confidence is a fraction from 0.5 to below 1 (99% is 0.99), not {self.confidence}.")

    def on(self, arch: str | None) -> "Thresholds":
        if self.min_change_us is not None:
            return self
        return replace(self, min_change_us=MIN_CHANGE_CYCLES / ARCHS.get(arch or "", BLACKHOLE).clock_mhz)

    def floor(self, time: float) -> float:
        """The least relative change from this time that counts."""
        return max(self.min_change, (self.min_change_us or 0) / time)


class Repeats(NamedTuple):
    """A point's time over independent runs."""

    time: float  # the geometric mean of their medians
    runs: int
    noise: float  # the mean squared relative error of one median; NaN if a run has a single sample
    scatter: float  # the sum of squares of their logarithms about the mean


class Drift(NamedTuple):
    variance: float
    freedom: float = math.inf  # of one point; finite when it rests on a few runs rather than on the assumed value
    pooled_freedom: float = math.inf  # of all points


class Error(NamedTuple):
    """An estimate of a standard error, and its degrees of freedom as in Drift."""

    size: float
    freedom: float
    pooled_freedom: float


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
    drift = max(variance - noise, assumed**2)
    return Drift(drift, freedom, total) if is_surprising(variance, assumed**2 + noise, freedom) else Drift(drift)


def _own_spread(sides: Sequence[Repeats]) -> tuple[float, float, int] | None:
    """The variance between one point's runs, how much of it is sampling noise, and its degrees of freedom."""
    freedom = sum(side.runs - 1 for side in sides)
    if not freedom:
        return None
    noise = sum(side.noise * (side.runs - 1) for side in sides if not math.isnan(side.noise))
    return sum(side.scatter for side in sides) / freedom, noise / freedom, freedom


def errors(sides: Sequence[Repeats], drift: Drift, thresholds: Thresholds) -> list[Error]:
    """Of the logarithm of one side's time, or of two sides' ratio: from the pooled drift, and perhaps its own."""
    least_noise = (MIN_NOISE_IN_DRIFTS * thresholds.drift) ** 2
    variance, weight, repeated, blind = 0.0, 0.0, False, False
    for side in sides:
        variance += (drift.variance + (side.noise if side.noise > least_noise else least_noise)) / side.runs
        weight += 1 / side.runs
        repeated = repeated or side.runs > 1
        blind = blind or math.isnan(side.noise)
    own = _own_spread(sides) if repeated else None
    pooled = Error(math.inf if blind and not own else math.sqrt(variance), drift.freedom, drift.pooled_freedom)
    if own is None:
        return [pooled]
    own_variance, _, freedom = own
    if blind or is_surprising(own_variance, variance / weight, freedom):
        return [pooled, Error(math.sqrt(own_variance * weight), freedom, freedom)]
    return [pooled]


def margin(estimates: Sequence[Error], confidence: float, among: int = 1) -> float:
    """Half the width of an interval that is one of `among`, which must all hold at once. May be infinite."""
    return max(error.size * _reach(confidence, among, error.freedom, error.pooled_freedom) for error in estimates)


@cache
def _reach(confidence: float, among: int, freedom: float, pooled_freedom: float) -> float:
    # Points that drift together are one test with few degrees of freedom, and those that do not are many with many.
    return max(quantile(confidence, freedom), quantile(1 - (1 - confidence) / among, pooled_freedom))


def judge(
    pairs: Sequence[tuple[Repeats, Repeats]], drift: Drift, thresholds: Thresholds, picked_from: int = 1
) -> list[tuple[str, float]]:
    """Each pair's verdict, and the half width of its interval. They may be the best of `picked_from` points."""
    confidence = thresholds.confidence
    estimates = [errors(pair, drift, thresholds) for pair in pairs]
    undecided = [(abs(math.log(b.time / a.time)), own) for (a, b), own in zip(pairs, estimates, strict=True)]
    among = 0
    # Each change that is beyond doubt leaves fewer points that could show one by chance.
    while undecided and len(undecided) != among:
        among = len(undecided)
        undecided = [(change, own) for change, own in undecided if change <= margin(own, confidence, among)]
    among = max(among if undecided else 1, picked_from)
    widths = [(margin(own, confidence), margin(own, confidence, among)) for own in estimates]
    return [
        (verdict(a.time, b.time, alone, joint, thresholds), joint)
        for (a, b), (alone, joint) in zip(pairs, widths, strict=True)
    ]


def verdict(time_a: float, time_b: float, alone: float, joint: float, thresholds: Thresholds) -> str:
    """Given the half width of the point's interval on its own, and as one of the comparison's."""
    floor = thresholds.floor(time_a)
    ratio = time_b / time_a
    if abs(ratio - 1) <= floor:
        return "same" if alone <= math.log1p(SAME_WITHIN_FLOORS * floor) else "unsure"
    if abs(math.log(ratio)) <= joint:
        return "unsure"
    return "faster" if ratio < 1 else "slower"


def geometric_mean(values: Sequence[float]) -> float | None:
    return math.exp(math.fsum(map(math.log, values)) / len(values)) if values else None
