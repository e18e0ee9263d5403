"""What a point's samples say: its times, and whether noise or dispatch drowns them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

from xbench.analysis.medians import median_error
from xbench.devices.base import Observations, Timing

# An error of 1% on each of two rounds hides the 2% that counts as a change between them.
NOISY_ERROR = 0.01
# A difference under three standard errors could be chance.
SIGNIFICANT_ERRORS = 3
# A few samples can agree by luck, so a measured difference must also be this share of the total.
MEASURED_FLOOR = 0.005


@dataclass(frozen=True)
class Times:
    timing: Timing
    total_us: float
    baseline_us: float | None
    time_us: float | None  # None if dispatch bounds the launch
    noise: float | None  # the relative standard error of total_us
    is_within_noise: bool
    warnings: tuple[str, ...]

    @property
    def usable_us(self) -> float | None:
        """The time that rates may be worked out from."""
        return None if self.is_within_noise else self.time_us

    def columns(self) -> dict[str, Any]:
        return {
            "timing": self.timing.method,
            "total_us": self.total_us,
            "baseline_us": self.baseline_us,
            "time_us": self.time_us,
            "xb_noise": self.noise,
            "xb_within_noise": self.is_within_noise,
            "samples_us": list(self.timing.samples_us),
            "baseline_samples_us": list(self.timing.baseline_samples_us),
        }


def summarise(timing: Timing) -> Times:
    timing = replace(timing, observations=Observations())  # which may hold the device
    total, error = median(timing.samples_us), _error(timing.samples_us)
    baseline = median(timing.baseline_samples_us) if timing.baseline_samples_us else None
    difference = total - (baseline or 0.0)
    margin = SIGNIFICANT_ERRORS * math.hypot(error, _error(timing.baseline_samples_us))
    if timing.method != "model":
        margin = max(margin, MEASURED_FLOOR * abs(total))
    noise = error / abs(total) if total and (len(timing.samples_us) > 1 or timing.method == "model") else None

    warnings = []
    if noise is not None and noise > NOISY_ERROR:
        warnings.append(
            f"Noisy: the median of {len(timing.samples_us)} samples is uncertain by {noise:.1%}. "
            "Take more with run.budget=SECONDS or reps=N."
        )
    if timing.is_dispatch_bound:
        warnings.append(
            f"Dispatch bounds the launch: one starts every {total:.4g} us, which does not show what the kernels take. "
            "So there is no time_us, and metrics of time are left empty. Give the point more work, or use stamps."
        )
        return Times(timing, total, baseline, None, noise, False, tuple(warnings))
    if is_within_noise := difference <= margin:
        against = "zero" if baseline is None else f"its baseline, {baseline:.4g} us"
        warnings.append(
            f"The time, {total:.4g} us, is within the noise of {against}, so metrics of time are left empty. "
            "Give the point more work."
        )
    return Times(timing, total, baseline, difference, noise, is_within_noise, tuple(warnings))


def _error(samples: Sequence[float]) -> float:
    return median_error(samples) if len(samples) > 1 else 0.0
