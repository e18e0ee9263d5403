"""Launching stamped programs until there are enough samples."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low

import numpy as np

from xbench.devices.base import Observations, Timing, TimingRequest
from xbench.devices.clock import ClockLog, Tick
from xbench.devices.sampling import sample
from xbench.devices.spans import How, write_spans
from xbench.devices.stamps.offsets import measure_offsets
from xbench.devices.stamps.pad import GATE, WRAP, Pad, blank_pads
from xbench.devices.stamps.reading import Reading, Stamped, decode
from xbench.devices.stamps.timeline import write_timeline
from xbench.errors import Invalid
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import Program

# Clocks may move apart during a point by what measuring them is good to, or by a share of the time that is too
# small to count as a change.
MOST_DRIFT_CYCLES = 64
MOST_DRIFT_SHARE = 0.005
# Starts count as together if they are this close, or within this share of the time.
TOGETHER_CYCLES = 32
TOGETHER_SHARE = 0.005
# A window is at least this many times as long as the host takes to start all cores, so few launches straddle two.
WINDOW_FACTOR = 4
SHORTEST_WINDOW = 2**12
LONGEST_WINDOW = 2**28
LINE_UP_TRIES = 12
NOTABLE_SKEW = 0.05
SKEW_NOTE = (
    f"Dispatch started the cores apart by over {NOTABLE_SKEW:.0%} of the time, and the time includes that. "
    "xb_start_skew_cycles says how far."
)


@dataclass(frozen=True)
class Stopwatch:
    pad: Pad
    info: DeviceInfo
    launch: Callable[[Program], object]  # runs a program as it is, to its end

    def time(self, program: Stamped, baseline: Stamped | None, request: TimingRequest, clock: ClockLog) -> Timing:
        own = _Launches(self, program, request.restore)
        baselines = _Launches(self, baseline, request.restore) if baseline else None
        samples, baseline_samples = sample(
            lambda: own.take().cycles / clock.read(),
            (lambda: baselines.take().cycles / clock.read()) if baselines else None,
            request,
        )
        if counted := clock.count(own.ticks):
            samples = tuple(reading.cycles / counted for reading in own.readings)
            baseline_samples = tuple(reading.cycles / counted for reading in baselines.readings) if baselines else ()
        typical = sorted(own.readings, key=lambda reading: reading.cycles)[len(samples) // 2]
        drift = int(np.ptp(measure_offsets(own.cores, self.pad, self.info, self.launch) - own.offsets))
        if drift > max(MOST_DRIFT_CYCLES, MOST_DRIFT_SHARE * typical.cycles):
            raise Invalid(f"the cores' clocks moved {drift:,} cycles apart during timing. Try device.timing=trace.")
        mhz = counted or clock.read()
        files = _profile(typical, request.file_stem, mhz, "measured") if request.profile else {}
        skew = median_low(reading.start_skew for reading in own.readings)
        notes = (SKEW_NOTE,) if skew > NOTABLE_SKEW * typical.cycles else ()
        return Timing("stamps", samples, baseline_samples, Observations({"start_skew_cycles": skew}, files, notes))

    def count(self, program: Stamped, request: TimingRequest) -> Timing:
        """For a simulator, whose cycles are not a chip's."""
        launches = _Launches(self, program, request.restore)
        request.restore()
        reading = launches.take()
        stem, mhz = request.file_stem, self.info.clock_mhz
        files = _profile(reading, stem, mhz, "simulated") if request.profile else {}
        counters = {"simulated_cycles": reading.cycles, "start_skew_cycles": reading.start_skew}
        return Timing("stamps", (), observations=Observations(counters, files))


def _profile(reading: Reading, stem: Path, mhz: float, how: How) -> dict[str, Path]:
    spans = ((span.core, span.start, span.end) for span in reading.spans)
    return {"timeline": write_timeline(reading, stem, mhz, how), "spans": write_spans(stem, spans, how)}


class _Launches:
    def __init__(self, stopwatch: Stopwatch, program: Stamped, restore: Callable[[], object]) -> None:
        self._pad, self._program, self._restore = stopwatch.pad, program, restore
        self.cores = program.cores
        self.offsets = measure_offsets(self.cores, self._pad, stopwatch.info, stopwatch.launch)
        self.readings: list[Reading] = []
        self.ticks: list[Tick] = []
        self._lines_up = stopwatch.info.dispatch == "slow" and len(self.cores) > 1
        self._window = 0

    def take(self) -> Reading:
        self.readings.append(self._lined_up() if self._lines_up else self._launch())
        return self.readings[-1]

    def _lined_up(self) -> Reading:
        """Under slow dispatch the host starts the cores one by one, which takes longer than many a kernel."""
        for tries in range(1, LINE_UP_TRIES + 1):
            reading = self._launch()
            if reading.last_start <= self._together(reading):
                return reading
            self._restore()
            if not self._window:
                enough = 2 ** (WINDOW_FACTOR * reading.last_start).bit_length()
                self._window = min(max(enough, SHORTEST_WINDOW), LONGEST_WINDOW)
            elif tries % 3 == 0:
                self._window = min(2 * self._window, LONGEST_WINDOW)
        raise Invalid("under slow dispatch, the cores could not be made to start together. Use device.dispatch=worker.")

    def _together(self, reading: Reading) -> float:
        """Cores that waited for a window start either at once or whole windows apart."""
        return self._window / 4 if self._window else max(TOGETHER_CYCLES, TOGETHER_SHARE * reading.cycles)

    def _launch(self) -> Reading:
        blank = blank_pads(self.cores)
        blank[:, GATE], blank[:, GATE + 1] = self._window, self.offsets % WRAP
        self._pad.write(self.cores, blank)
        before = time.perf_counter()
        self._program.launch()
        after = time.perf_counter()
        reading = decode(self._program, self._pad.read(self.cores), self.offsets)
        self.ticks.append(Tick(before, reading.origin, reading.origin + reading.cycles, after))
        return reading
