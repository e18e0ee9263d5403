from types import SimpleNamespace

from xbench.experiment.definition import Definition
from xbench.experiment.planning.dry_run import dry_run
from xbench.experiment.planning.plan import Plan
from xbench.hardware.arch import BLACKHOLE
from xbench.hardware.device_info import DeviceInfo

DEVICE = DeviceInfo("emu", 0, "test", "none", "modelled", *BLACKHOLE.coordinates(12, 10), BLACKHOLE)
KERNEL = {"source": "k.cpp", "config": "reader"}


def point(parameters=None, seed=0, module=None, kernel=None, **sections):
    sections = {"grid": [2, 2], "kernels": {"k": KERNEL | (kernel or {})}} | sections
    return Plan(Definition(sections, parameters or {}), parameters or {}, DEVICE, seed, lambda: module)


def planned(*args, **kwargs):
    launch, steps = dry_run(point(*args, **kwargs))
    return SimpleNamespace(launch=launch, steps=steps, program=steps.get(0))
