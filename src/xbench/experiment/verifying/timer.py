"""Reading the time of a kernel that times itself."""

import numpy as np

from xbench.errors import Mismatch
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.plan import Plan
from xbench.experiment.schema import values
from xbench.hardware.arrays import as_bits


def timer_tensors(plan: Plan) -> list[str]:
    timer = plan.sections.timer
    return [name for name in plan.tensors if timer and name in plan.definition.reached_by(timer.cycles)]


def read_cycles(launch: Launch) -> float:
    """Refuses a result that depends on words that the kernel left unwritten: it would pass for a long time."""
    assert launch.plan.sections.timer and launch.read_back
    formula = launch.plan.sections.timer.cycles
    cycles = launch.scope.read(formula, "timer.cycles", values.number)

    blanked = launch.again()
    for name in timer_tensors(launch.plan):
        data = launch.tensors[name].data
        unwritten = as_bits(data) == as_bits(launch.tensors[name].initial)
        blanked.tensors[name].data = np.where(unwritten & launch.tensors[name].is_output, data.dtype.type(1), data)
    if blanked.scope.read(formula, "timer.cycles", values.number) != cycles:
        raise Mismatch("timer.cycles reads values that the kernel never wrote")
    if not 0 < cycles < float("inf"):
        raise Mismatch(f"timer.cycles gave {cycles:g}, which cannot be a time")
    return cycles
