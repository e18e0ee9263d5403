"""Reading the time of a kernel that times itself."""

import numpy as np

from xbench.errors import Mismatch
from xbench.experiment import values
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.point import Point
from xbench.hardware.arrays import poison


def timer_tensors(point: Point) -> list[str]:
    timer = point.sections.timer
    return [name for name in point.tensors if timer and name in point.definition.reached_by(timer.cycles)]


def read_cycles(launch: Launch) -> float:
    """Refuses a result that depends on words that the kernel left unwritten: it would pass for a long time."""
    assert launch.point.sections.timer and launch.read_back
    formula = launch.point.sections.timer.cycles
    cycles = launch.scope.read(formula, "timer.cycles", values.number)

    blanked = launch.again(launch.read_back)
    for name in timer_tensors(launch.point):
        data = launch.tensors[name].data
        bits = f"u{data.itemsize}"
        unwritten = data.view(bits) == poison(launch.point.tensors[name]).view(bits)
        blanked.tensors[name].data = np.where(unwritten & launch.tensors[name].is_output, data.dtype.type(1), data)
    if blanked.scope.read(formula, "timer.cycles", values.number) != cycles:
        raise Mismatch("timer.cycles reads values that the kernel never wrote")
    if not 0 < cycles < float("inf"):
        raise Mismatch(f"timer.cycles gave {cycles:g}, which cannot be a time")
    return cycles
