"""Timings as programs that are planned once, and then run on any number of trial chips."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd

from xbench.config.axes import Sweeping
from xbench.config.overrides import parse_override
from xbench.config.request import find_sweeps
from xbench.config.sweep import Sweep
from xbench.config.workspace import Workspace
from xbench.emu import _core
from xbench.emu.device import Emulator
from xbench.emu.model.chip import Chip
from xbench.experiment.planning.dry_run import dry_run
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import Program
from xbench.paths import BUNDLED


class Replays:
    def __init__(self, chip: Chip, timings: pd.DataFrame) -> None:
        """Trial chips must have this one's grid and banks."""
        (sweep,) = find_sweeps(Workspace((BUNDLED / "conf",)), [parse_override("+exp=noc")], Sweeping.NONE)
        parameters = [name for name in timings.columns if name in sweep.config]
        self.timings = timings
        self._replays = {
            label: _Replay(sweep, values, chip.info()) for label, values in timings[parameters].to_dict("index").items()
        }

    def cycles(self, chip: Chip, timings: pd.DataFrame) -> np.ndarray:
        """What the emulator gives for these of the timings."""
        device = Emulator(chip, chip.info(), unchecked=frozenset(_core.CHECKS))
        return np.array([self._replays[label].cycles(device) for label in timings.index])

    def errors(self, chip: Chip, timings: pd.DataFrame) -> np.ndarray:
        """As logarithms, so that too slow and too fast count alike."""
        return np.log(self.cycles(chip, timings) / timings["cycles"].to_numpy(float))


class _Replay:
    def __init__(self, sweep: Sweep, values: Mapping[Any, Any], info: DeviceInfo) -> None:
        plan = replace(sweep.at(values), snapshot=BUNDLED).plan(info)
        launch, steps = dry_run(plan)
        (program,) = steps.values()
        assert isinstance(program, Program)
        self._specs, self._program = launch.specs, program
        self._elapsed, self._in_dram = plan.load_host().elapsed, plan.scope["in_dram"]

    def cycles(self, device: Emulator) -> float:
        memory = device.allocate(self._specs)
        variations = device.launch(self._program).variations
        assert variations
        cycles = []
        for draw in range(variations.draws):
            if draw:
                variations.redraw(draw)
            cycles.append(self._elapsed(memory.read("report"), span=self._in_dram))
        return float(median_low(cycles))
