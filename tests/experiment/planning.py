from xbench.devices.base import DeviceInfo, blackhole_coordinates
from xbench.experiment.definition import Definition
from xbench.experiment.dry_run import dry_run
from xbench.experiment.point import Point

DEVICE = DeviceInfo("emu", 0, "test", "none", "modelled", *blackhole_coordinates(12, 10))
KERNEL = {"source": "k.cpp", "config": "reader"}


def point(parameters=None, seed=0, module=None, kernel=None, **sections):
    sections = {"grid": [2, 2], "kernels": {"k": KERNEL | (kernel or {})}} | sections
    return Point(Definition(sections, parameters or {}), parameters or {}, DEVICE, seed, lambda: module)


def planned(*args, **kwargs):
    return dry_run(point(*args, **kwargs))
