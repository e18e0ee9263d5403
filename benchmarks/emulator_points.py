"""Shared by the emulator's benchmarks: an experiment's programs on an open device, and the CPU time of a call."""

import time
from functools import partial
from pathlib import Path

from xbench.config.axes import Sweeping
from xbench.config.overrides import parse_override
from xbench.config.request import find_sweeps
from xbench.config.workspace import Workspace
from xbench.devices.base import TimingRequest
from xbench.devices.settings import DeviceSettings
from xbench.emu.backend import open_device
from xbench.experiment.host import load_host
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.steps import bind, rebind

ROOT = Path(__file__).resolve().parents[1]


def emulator(**settings):
    return open_device(DeviceSettings(kind="emu", **settings), Path(), False)[0]


class Prepared:
    """One point, allocated and uploaded. `checked` and `timed` are its two programs."""

    def __init__(self, device, scratch, *words, workspace=ROOT):
        (sweep,) = find_sweeps(Workspace.find(str(workspace)), list(map(parse_override, words)), Sweeping.NONE)
        point = sweep.first()
        host = partial(load_host, workspace / "kernels" / (point.definition.sections.host or ""))
        plan = point.plan(device.info, host, workspace)
        specs = plan.specs(with_baseline=False)
        self.device, self.memory = device, device.allocate(specs)
        self.launch = Launch(plan, specs, self.memory.placements)
        steps = bind(self.launch, checking=True)
        (self.checked,), (self.timed,) = steps.values(), rebind(self.launch, steps, checking=False).values()
        self._request = TimingRequest(1, 0, False, scratch / "point")
        self.upload()

    def upload(self):
        for tensor in self.launch.tensors.values():
            self.memory.write(tensor.device_name, tensor.initial)

    def time(self, program):
        return self.device.time(program, None, self._request)

    def emulated_seconds(self, program, tries=5):
        """The least CPU time of a run, on all its threads, once the kernels are built."""
        self.device.launch(program)
        seconds = []
        for _ in range(tries):
            self.upload()  # or the emulator would answer from its last run
            seconds.append(cpu_seconds(lambda: self.time(program)))
        return min(seconds)


def cpu_seconds(action):
    start = time.process_time()
    action()
    return time.process_time() - start


def verdict(line, met):
    print(f"{line}: {'ok' if met else 'MISSED'}", flush=True)
    return met
