"""What stamps cost and how right they are, on the emulator with its cores' clocks skewed.

usage: python -m benchmarks.stamps
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.devices.stand_ins.emulated_card import skewed_epochs
from tests.devices.stand_ins.tensor_pad import TensorPad, pad_tensor, stamp
from xbench.devices.base import TimingRequest
from xbench.devices.clock import ClockLog
from xbench.devices.own_kernels import spinning
from xbench.devices.stamps.offsets import measure_offsets
from xbench.devices.stamps.stopwatch import Stopwatch
from xbench.emu.device import Emulator
from xbench.emu.model.chip import CHIPS

REQUEST = TimingRequest(reps=1, budget_s=0, profile=False, file_stem=Path())


def measure(chip: str, folder: Path) -> None:
    info = CHIPS[chip].info()
    epochs = skewed_epochs(info)
    cores = sorted(epochs)
    device = Emulator(CHIPS[chip], info, epochs=epochs)
    pad = TensorPad(device.allocate([pad_tensor(info)]), info)
    true_offsets = np.array([epochs[core] - epochs[cores[0]] for core in cores])
    errors = np.abs(measure_offsets(cores, pad, info, device.launch) - true_offsets)
    print(f"{chip}: offsets are off by at most {errors.max()} cycles")
    for cycles, used in [(0, cores[:1]), (5000, cores[:1]), (5000, cores)]:
        program = spinning(cores[0], cycles)
        program = replace(program, kernels=(replace(program.kernels[0], cores=tuple(used)),))
        true = device.time(program, None, REQUEST).samples_us[0] * info.clock_mhz
        timing = Stopwatch(pad, info, device.launch).time(
            stamp(program, device, pad, folder), None, REQUEST, ClockLog(None, 1)
        )
        print(
            f"  {len(used)} cores waiting {cycles}: {true:.0f} cycles unstamped, {timing.samples_us[0]:.0f} by stamps"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("p150", "n150"):
            measure(name, Path(scratch))
