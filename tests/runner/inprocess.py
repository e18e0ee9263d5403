"""Measures a point in this process, which saves starting a worker."""

from functools import cache
from pathlib import Path

import yaml

from xbench.config.options import RunOptions
from xbench.config.point import Point
from xbench.devices.settings import DeviceSettings
from xbench.emu.backend import open_device
from xbench.experiment.names import SECTIONS
from xbench.runner.worker.measure import measure
from xbench.runner.worker.messages import Outcome


@cache
def emulator():
    return open_device(DeviceSettings(kind="emu"), Path(), False)[0]


def measured(text, folder, device=None, time=True, **values):
    """The outcome of the experiment in `text`, whose files are in `folder`. A failure is raised."""
    config = yaml.safe_load(text) | values
    sections = {key: value for key, value in config.items() if key in SECTIONS}
    parameters = {key: value for key, value in config.items() if key not in SECTIONS}
    point = Point(
        "t", "t.yaml", {}, sections, parameters, {}, {}, RunOptions(time=time), DeviceSettings(), snapshot=folder
    )
    outcome = Outcome("ok")
    measure(point, device or emulator(), outcome, folder)
    return outcome
