"""A card made of the emulator. Its cores' clocks are skewed, it is timed by stamps, and a hang lasts until a reset."""

import os
import signal
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.devices.stand_ins.holder import hold
from tests.devices.stand_ins.tensor_pad import TensorPad, pad_tensor, stamp
from xbench.devices import cards
from xbench.devices.clock import ClockLog
from xbench.devices.stamps.offsets import measure_offsets
from xbench.devices.stamps.stopwatch import Stopwatch
from xbench.devices.ttnn import variables
from xbench.devices.ttnn.chips import own_chip
from xbench.devices.ttnn.failures import point_failure
from xbench.emu.device import Emulator
from xbench.emu.model.chip import CHIPS
from xbench.hardware.tensors import Core


def skewed_epochs(info, seed=0):
    """Anywhere in 40 bits, and for every third core just before its low word wraps."""
    rng = np.random.default_rng(seed)
    cores = [Core(x, y) for x in range(info.cols) for y in range(info.rows)]
    return {
        core: int(rng.integers(2**40) if number % 3 else 2**32 * rng.integers(1, 9) - rng.integers(3000))
        for number, core in enumerate(cores)
    }


def open_device(settings, logs, profile):
    chip = own_chip(settings)
    hold(cards.ROOT, chip.ordinal)
    if (cards.ROOT / f"hung-{chip.address}").exists():
        raise cards.CardFailure("the chip does not answer")
    if (bug := cards.ROOT / "bug").exists():
        raise AttributeError(bug.read_text())
    return Card(settings, chip), ()


class Card:
    def __init__(self, settings, chip):
        model = CHIPS["p150"]
        self._emulator = Emulator(model, model.info())
        self._epochs, self._opened_at = skewed_epochs(model.info()), time.perf_counter()
        self.info = replace(model.info(settings.id[0]), kind="ttnn", dispatch="worker", times="measured")
        self.info = replace(self.info, instruments=variables.instruments(False))
        self._is_careless = (cards.ROOT / "careless").exists()
        self._chip, self._folder = chip, Path(tempfile.mkdtemp(dir=cards.ROOT))

    def allocate(self, specs):
        self._clock = ClockLog(self._chip, self.info.clock_mhz)
        memory = self._emulator.allocate([*specs, pad_tensor(self.info)])
        self._pad = TensorPad(memory, self.info)
        return memory

    def launch(self, program):
        defines = {name for kernel in program.kernels for name in kernel.defines}
        if "BUG" in defines:
            (cards.ROOT / "bug").write_text("a fault in the software")
            raise AttributeError("a fault in the software")
        if "TIMEOUT" in defines:
            (cards.ROOT / f"hung-{self._chip.address}").touch()
            raise point_failure(RuntimeError("TIMEOUT: device timeout, potential hang detected"), "launch it")
        if "HANG" in defines:
            while (cards.ROOT / "hang-after-colleague").exists() and self._chip.holders == {os.getpid()}:
                time.sleep(0.05)
            (cards.ROOT / f"hung-{self._chip.address}").touch()
            signal.setitimer(signal.ITIMER_REAL, 0.3)  # brings the point's time limit forward
            time.sleep(600)
        self._run(program)
        self._clock.read()
        return self._clock.observations()

    def clock_offsets(self, cores):
        return measure_offsets(cores, self._pad, self.info, self._run) * (not self._is_careless)

    def _run(self, program):
        """Its clocks run on between launches, at the frequency in `true-mhz` or else at the driver's."""
        mhz = float(cards.attribute(cards.ROOT / "true-mhz") or self._chip.aiclk_mhz)
        passed = int((time.perf_counter() - self._opened_at) * mhz * 1e6)
        self._emulator.set_clocks({core: epoch + passed for core, epoch in self._epochs.items()})
        self._emulator.launch(program)

    def time(self, program, baseline, request):
        request = replace(request, restore=lambda: None) if self._is_careless else request
        own, other = (each and stamp(each, self, self._pad, self._folder) for each in (program, baseline))
        timing = Stopwatch(self._pad, self.info, self._run).time(own, other, request, self._clock)
        return replace(timing, observations=timing.observations | self._clock.observations())

    def close(self):
        pass
