"""The standard error of a median: the one rule by which sampling stops, rows are called noisy and rounds are judged.

For normal samples the median's error is sqrt(pi / 2) sigma / sqrt(n), and sigma is 1.4826 median absolute deviations,
a spread that outliers do not move. numpy and scipy are imported only when they are used.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

# Fewer samples than this say little about their own spread.
MIN_SAMPLES = 10
CONFIDENCE = 0.99
SIGMA_IN_MADS = 1 / NormalDist().inv_cdf(0.75)


@cache
def quantile(confidence: float, freedom: float = math.inf) -> float:
    """How many standard errors a two-sided interval reaches (Student's t)."""
    if freedom == math.inf:
        return NormalDist().inv_cdf((1 + confidence) / 2)
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + confidence) / 2))


def median_error(samples: Sequence[float]) -> float:
    """NaN for fewer than two samples, which say nothing of their spread."""
    import numpy as np

    return float(median_errors(np.array([samples], float))[0])


def median_errors(samples: np.ndarray) -> np.ndarray:
    """`median_error` of each row."""
    import numpy as np

    count = samples.shape[1]
    if count < 2:
        return np.full(len(samples), np.nan)
    if count < MIN_SAMPLES:
        # So few can lie close by luck: take the outliers in, and widen as Student's t does.
        sigma = samples.std(axis=1, ddof=1) * quantile(CONFIDENCE, count - 1) / quantile(CONFIDENCE)
    else:
        sigma = SIGMA_IN_MADS * _medians(np.abs(samples - _medians(samples)[:, None]))
    return np.asarray(sigma * math.sqrt(math.pi / 2 / count))


def _medians(rows: np.ndarray) -> np.ndarray:
    """np.median takes several times as long on short rows. NaN sorts last, and spreads."""
    import numpy as np

    ordered, count = np.sort(rows, axis=1), rows.shape[1]
    return np.where(np.isnan(ordered[:, -1]), np.nan, (ordered[:, (count - 1) // 2] + ordered[:, count // 2]) / 2)
