"""Shared by the emulator's benchmarks: an experiment's programs on an open device, and the CPU time of a call."""

import time
from functools import partial
from pathlib import Path

from xbench.config.overrides import parse_override
from xbench.config.request import find_variants
from xbench.config.sweep import Sweeping
from xbench.config.workspace import Workspace
from xbench.devices.base import TimingRequest
from xbench.devices.settings import DeviceSettings
from xbench.emu.backend import open_device
from xbench.experiment.planning.allocation import Allocation
from xbench.experiment.planning.launch import Launch
from xbench.experiment.sources import SourceTree
from xbench.results.snapshots import save_snapshot, snapshot_path
from xbench.runner.precheck import check_variant, point_at
from xbench.runner.used_files import find_used_files, load_live_host

ROOT = Path(__file__).resolve().parents[1]


def emulator(**settings):
    return open_device(DeviceSettings(kind="emu", **settings), Path(), False)[0]


class Prepared:
    """One point, allocated and uploaded. `checked` and `timed` are its two programs."""

    def __init__(self, device, scratch, *words, workspace=ROOT):
        found = Workspace.find(str(workspace))
        (variant,) = find_variants(found, [parse_override(word) for word in (*words, "device=emu")], Sweeping.NONE)
        sources = SourceTree([conf.parent for conf in found.conf_dirs])
        check_variant(variant, sources)
        (files,) = find_used_files(variant, sources).files.values()
        snapshot = snapshot_path(scratch, save_snapshot(scratch, files))
        config = variant.at(variant.first_point())
        point = point_at(config, device.info, partial(load_live_host, sources, config.definition.sections.host or ""))
        allocation = Allocation(point, snapshot, with_baseline=False)
        self.device, self.memory = device, device.allocate(allocation.specs)
        self.launch = Launch(point, self.memory.placements, 0)
        self.checked = allocation.bind(self.launch, self.memory.placements, checking=True)
        self.timed = allocation.plan.rebuilt(self.checked, self.launch.scope, checking=False)
        self._request = TimingRequest(1, 0, False, scratch / "point")
        self.upload()

    def upload(self):
        for tensor in self.launch.tensors.values():
            self.memory.write(tensor.device_name, tensor.initial)

    def time(self, program):
        return self.device.time(program, None, self._request)

    def emulated_seconds(self, program, tries=5):
        """The least CPU time of a run without the poisoning of CBs, once the kernels are built."""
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
