"""How far a gap between two modelled times can be trusted to show on a card."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from xbench.analysis.text import number

# A gap is trusted where the model picks the card's winner at least this often.
TRUSTED = 0.95


class Band(NamedTuple):
    """The gaps from the band before up to `below`."""

    below: float
    right: float  # how often the model picks the card's winner


def gap_between(a: float, b: float) -> float:
    """By what share the larger of two values exceeds the smaller."""
    if a == b:
        return 0.0
    return max(a / b, b / a) - 1 if a * b > 0 else math.inf


class Trust:
    """Of one version of the model. Its bands rise in both fields, and the last has no end."""

    def __init__(self, model: str, bands: Sequence[Band]) -> None:
        self.model, self.bands = model, bands
        self.doubtful = [band for band in bands if band.right < TRUSTED]

    def of(self, model: str | None) -> "Trust | None":
        """None for rows of a card, or of another version. A model fitted to one's own card keeps its version's."""
        return self if (model or "").partition("+")[0] == self.model else None

    def band(self, gap: float) -> Band:
        return next((band for band in self.bands if gap < band.below), self.bands[-1])

    def doubts(self, gap: float) -> bool:
        return self.band(gap).right < TRUSTED

    def caveat(self, band: Band) -> str:
        return f"too close to trust: the model is right {band.right:.0%} of the time at such a gap"

    def beside(self, value: float, best: float) -> str:
        """A value that is tied with the best, as `legend` explains it."""
        gap = gap_between(value, best)
        return f"{number(value)}, {self.band(gap).right:.0%}" if gap else "equal"

    @property
    def legend(self) -> str:
        return (
            f"Modelled gaps {self.limit} are too small to trust. "
            "Each percentage is how often the model picks the card's winner at that gap."
        )

    @property
    def limit(self) -> str:
        """Which gaps are too small, in words."""
        below = self.doubtful[-1].below if self.doubtful else 0
        return f"under {below:.0%}" if below < math.inf else "of any size"
