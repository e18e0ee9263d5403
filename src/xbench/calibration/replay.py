"""Timings as programs that are planned once, and then run on any number of trial chips."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from xbench.config.axes import Sweeping
from xbench.config.overrides import parse_override
from xbench.config.request import find_sweeps
from xbench.config.sweep import Sweep
from xbench.config.workspace import Workspace
from xbench.devices.base import median_of_draws
from xbench.emu import _core
from xbench.emu.device import Emulator
from xbench.emu.model.chip import Chip
from xbench.experiment.host import load_host
from xbench.experiment.planning.dry_run import dry_run
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import Program
from xbench.paths import BUNDLED


class Replays:
    def __init__(self, chip: Chip, timings: pd.DataFrame, exp: str = "noc") -> None:
        """Each timing is a point of the shipped experiment `exp`. Trial chips must have this one's grid and banks."""
        (sweep,) = find_sweeps(Workspace((BUNDLED / "conf",)), [parse_override(f"+exp={exp}")], Sweeping.NONE)
        points = timings[[name for name in timings.columns if name in sweep.config]].to_dict("index")
        self.timings = timings
        self._replays = {label: REPLAYS[exp](sweep, values, chip.info()) for label, values in points.items()}

    def cycles(self, chip: Chip, timings: pd.DataFrame) -> np.ndarray:
        """What the emulator gives for these of the timings."""
        device = Emulator(chip, chip.info(), unchecked=frozenset(_core.CHECKS))
        return np.array([self._replays[label].cycles(device) for label in timings.index])

    def errors(self, chip: Chip, timings: pd.DataFrame) -> np.ndarray:
        """As logarithms, so that too slow and too fast count alike."""
        return np.log(self.cycles(chip, timings) / timings["cycles"].to_numpy(float))


class _Launch:
    """A point whose time is that of its whole launch."""

    def __init__(self, sweep: Sweep, values: Mapping[Any, Any], info: DeviceInfo) -> None:
        self._plan = sweep.at(values).plan(info, partial(load_host, BUNDLED / "kernels/noc/host.py"), BUNDLED)
        launch, steps = dry_run(self._plan)
        (program,) = steps.values()
        assert isinstance(program, Program)
        self._specs, self._program = launch.specs, program

    def cycles(self, device: Emulator) -> float:
        device.allocate(self._specs)
        variations = device.launch(self._program).variations
        assert variations
        return variations.cycles


class _Timer(_Launch):
    """A point of the noc experiment, whose kernels time themselves."""

    def __init__(self, sweep: Sweep, values: Mapping[Any, Any], info: DeviceInfo) -> None:
        super().__init__(sweep, values, info)
        host = self._plan.load_host()
        self._elapsed = partial(host.span, offsets=np.zeros(1, int)) if self._plan.scope["in_dram"] else host.typical

    def cycles(self, device: Emulator) -> float:
        memory = device.allocate(self._specs)
        variations = device.launch(self._program).variations
        assert variations

        def elapsed(draw: int = 0) -> float:
            if draw:
                variations.redraw(draw)
            return float(self._elapsed(memory.read("report")))

        return median_of_draws(elapsed(), [variations], elapsed)


REPLAYS = {"noc": _Timer, "stream": _Launch}
