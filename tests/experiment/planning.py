from xbench.experiment.definition import Definition
from xbench.experiment.planning.dry_run import dry_run
from xbench.experiment.planning.point import Point
from xbench.hardware.device_info import DeviceInfo, blackhole_coordinates

DEVICE = DeviceInfo("emu", 0, "test", "none", "modelled", *blackhole_coordinates(12, 10))
KERNEL = {"source": "k.cpp", "config": "reader"}


def point(parameters=None, seed=0, module=None, kernel=None, **sections):
    sections = {"grid": [2, 2], "kernels": {"k": KERNEL | (kernel or {})}} | sections
    return Point(Definition(sections, parameters or {}), parameters or {}, DEVICE, seed, lambda: module)


def planned(*args, **kwargs):
    return dry_run(point(*args, **kwargs))
