"""A card made of the emulator. Its cores' clocks are skewed, it is timed by stamps, and a hang lasts until a reset."""

import os
import signal
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.devices.stand_ins.tensor_pad import TensorPad, pad_tensor, stamp
from xbench.devices import cards
from xbench.devices.clock import ClockLog
from xbench.devices.stamps.stopwatch import Stopwatch
from xbench.devices.ttnn.chips import own_chip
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
    if (cards.ROOT / f"hung-{chip.address}").exists():
        raise cards.CardFailure("the chip does not answer")
    if (bug := cards.ROOT / "bug").exists():
        raise AttributeError(bug.read_text())
    return Card(settings, chip), ()


class Card:
    def __init__(self, settings, chip):
        model = CHIPS["p150"]
        self._emulator = Emulator(model, model.info(), epochs=skewed_epochs(model.info()))
        self.info = replace(model.info(settings.id[0]), kind="ttnn", dispatch="worker", times="measured")
        self._chip, self._folder = chip, Path(tempfile.mkdtemp(dir=cards.ROOT))
        self._holder = cards.ROOT / f"proc/driver/tenstorrent/{chip.ordinal}/pids"
        self._holder.parent.mkdir(parents=True, exist_ok=True)
        self._holder.write_text(str(os.getpid()))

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
        if "HANG" in defines:
            (cards.ROOT / f"hung-{self._chip.address}").touch()
            signal.setitimer(signal.ITIMER_REAL, 0.3)  # brings the point's time limit forward
            time.sleep(600)
        self._emulator.launch(program)
        self._clock.read()
        return self._clock.observations()

    def time(self, program, baseline, request):
        own, other = (each and stamp(each, self._emulator, self._pad, self._folder) for each in (program, baseline))
        timing = Stopwatch(self._pad, self.info, self._emulator.launch).time(own, other, request, self._clock.read)
        return replace(timing, observations=timing.observations | self._clock.observations())

    def close(self):
        self._holder.write_text("")
