"""What a point's samples say: its times, and whether noise drowns them."""

import math
from dataclasses import dataclass
from statistics import median

from xbench.devices.base import Timing
from xbench.devices.sampling import median_error

# An error of 1% on each of two rounds hides the 2% that counts as a change between them.
NOISY_ERROR = 0.01
# A difference under three standard errors could be chance.
SIGNIFICANT_ERRORS = 3
# A few samples can agree by luck, so a measured difference must also be this share of the total.
MEASURED_FLOOR = 0.005


@dataclass(frozen=True)
class Times:
    total_us: float
    baseline_us: float | None
    time_us: float
    noise: float | None  # the relative standard error of total_us
    is_within_noise: bool
    warnings: tuple[str, ...]


def summarise(timing: Timing) -> Times:
    total, error = median(timing.samples_us), median_error(timing.samples_us)
    baseline = median(timing.baseline_samples_us) if timing.baseline_samples_us else None
    difference = total - (baseline or 0.0)
    margin = SIGNIFICANT_ERRORS * math.hypot(error, median_error(timing.baseline_samples_us or [0.0]))
    if timing.method != "model":
        margin = max(margin, MEASURED_FLOOR * abs(total))
    noise = error / abs(total) if total and (len(timing.samples_us) > 1 or timing.method == "model") else None

    warnings = []
    if noise is not None and noise > NOISY_ERROR:
        warnings.append(
            f"Noisy: the median of {len(timing.samples_us)} samples is uncertain by {noise:.1%}. "
            "Take more with run.budget=SECONDS or reps=N."
        )
    if is_within_noise := difference <= margin:
        against = "zero" if baseline is None else f"its baseline, {baseline:.4g} us"
        warnings.append(
            f"The time, {total:.4g} us, is within the noise of {against}, so metrics of time are left empty. "
            "Give the point more work."
        )
    return Times(total, baseline, difference, noise, is_within_noise, tuple(warnings))
