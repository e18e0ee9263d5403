"""The card's clock during one point. Cards slow down when they are hot or short of power."""

from statistics import median_low

from xbench.devices.base import Observations
from xbench.devices.cards import PciChip


class ClockLog:
    def __init__(self, chip: PciChip | None, usual_mhz: float) -> None:
        """A simulator has no chip."""
        self._chip, self._usual_mhz = chip, usual_mhz
        self._readings: list[float] = []

    def read(self) -> float:
        if self._chip and (mhz := self._chip.aiclk_mhz):
            self._readings.append(mhz)
        return self._readings[-1] if self._readings else self._usual_mhz

    def observations(self) -> Observations:
        if not self._chip:
            return Observations()
        if not self._readings:
            note = f"The driver does not give the card's clock, so cycles are taken to be at {self._usual_mhz:g} MHz."
            return Observations(notes=(note,))
        # Without the figures, so that a point says it once.
        changed = "The card's clock changed during this point, so its times may not repeat. Is the card hot?"
        notes = (changed,) if len(set(self._readings)) > 1 else ()
        return Observations({"clock_mhz": median_low(self._readings)}, notes=notes)
