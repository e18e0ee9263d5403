"""The card's clock during one point. Cards slow down when they are hot or short of power."""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from xbench.devices.base import Observations
from xbench.devices.cards import PciChip

# The driver is believed unless the count differs from it by more than this share.
MOST_OFF = 0.005
# A count is stored only if its bounds are this close.
WIDEST_COUNT = 0.04
# No chip runs slower, so what does is not running in the host's time.
SLOWEST_MHZ = 100
# Without their figures, so that a run says them once.
CHANGED = "The card's clock changed during this point, so its times may not repeat. Is the card hot?"
OVERRULED = (
    "The card's own count of cycles shows that its clock was not the driver's, so the count was used. Is it hot?"
)


class Tick(NamedTuple):
    """A launch by the chip's clock, which lay between two readings of the host's."""

    before_s: float
    start: int
    end: int
    after_s: float


class ClockLog:
    def __init__(self, chip: PciChip | None, usual_mhz: float) -> None:
        """A simulator has no chip."""
        self._chip, self._usual_mhz = chip, usual_mhz
        self._readings: list[float] = []
        self._counted: float | None = None
        self._instead: float | None = None

    def read(self) -> float:
        """The driver's figure, which may be 100 ms old."""
        if self._chip and (mhz := self._chip.aiclk_mhz):
            self._readings.append(mhz)
        return self._readings[-1] if self._readings else self._usual_mhz

    def count(self, ticks: Sequence[Tick]) -> float | None:
        """If the cycles that passed over these launches rule out the driver's figure, gives the one to use."""
        if len(ticks) < 2:
            return None
        # A slow launch, such as the one that builds the kernels, says little of when the chip read its clock.
        third = max(len(ticks) // 3, 1)
        first, last = (
            min(some, key=lambda tick: tick.after_s - tick.before_s) for some in (ticks[:third], ticks[-third:])
        )
        low = (last.end - first.start) / (last.after_s - first.before_s) / 1e6
        high = (last.start - first.end) / (last.before_s - first.after_s) / 1e6
        if low < SLOWEST_MHZ:
            return None
        self._counted = (low + high) / 2 if high < low * (1 + WIDEST_COUNT) else None
        believed = self._readings or [self._usual_mhz]
        if max(believed) < low * (1 - MOST_OFF) or min(believed) > high * (1 + MOST_OFF):
            self._instead = self._counted or min(max(believed[0], low), high)
        return self._instead

    def observations(self) -> Observations:
        if not self._chip:
            return Observations()
        counters = {"counted_mhz": self._counted} if self._counted else {}
        if self._instead:
            return Observations(counters | {"clock_mhz": self._instead}, notes=(OVERRULED,))
        if not self._readings:
            note = f"The driver does not give the card's clock, so cycles are taken to be at {self._usual_mhz:g} MHz."
            return Observations(counters, notes=(note,))
        notes = (CHANGED,) if len(set(self._readings)) > 1 else ()
        return Observations(counters | {"clock_mhz": median_low(self._readings)}, notes=notes)
