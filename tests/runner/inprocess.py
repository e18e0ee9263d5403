"""Measures a point in this process, which saves starting a worker."""

from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import yaml

from xbench.config.options import RunOptions
from xbench.config.point import Point
from xbench.devices.base import TimingRequest
from xbench.devices.settings import DeviceSettings
from xbench.emu.backend import open_device
from xbench.experiment.host import load_host
from xbench.experiment.names import SECTIONS
from xbench.measuring.measure import Method
from xbench.measuring.outcome import Outcome
from xbench.runner.worker.described import measure_described
from xbench.runner.worker.ops import by_the_look_alike as run_op

NO_LIMIT = SimpleNamespace(restart=lambda on_device=True: None)


@cache
def emulator():
    return open_device(DeviceSettings(kind="emu"), Path(), False, run_op)[0]


def measured(text, folder, device=None, time=True, shake=(), prof=False, **values):
    """The outcome of the experiment in `text`, whose files are in `folder`. A failure is raised."""
    config = yaml.safe_load(text) | values
    sections = {key: value for key, value in config.items() if key in SECTIONS}
    parameters = {key: value for key, value in config.items() if key not in SECTIONS}
    point = Point("t", "t.yaml", {}, sections, parameters, {}, {}, RunOptions(time=time), DeviceSettings())
    host = partial(load_host, folder / "kernels" / sections.get("host", ""))
    method = Method(True, shake, TimingRequest(None, 2, prof, folder / "point") if time else None, NO_LIMIT)
    outcome = Outcome()
    measure_described(partial(point.plan, host=host, snapshot=folder), device or emulator(), None, method, outcome)
    outcome.columns |= outcome.results()
    return outcome
