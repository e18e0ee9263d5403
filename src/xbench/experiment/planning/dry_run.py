"""Planning a point against a described device, with placeholder addresses."""

from collections.abc import Mapping
from dataclasses import dataclass

from xbench import backends
from xbench.experiment.planning.allocation import Allocation
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.point import Point
from xbench.hardware.device_info import Placement
from xbench.hardware.program import Program


@dataclass(frozen=True)
class DryRun:
    allocation: Allocation
    placements: Mapping[str, Placement]
    launch: Launch
    program: Program


def dry_run(point: Point) -> DryRun:
    """Raises what running the point would raise before its first launch."""
    point.check_requirements()
    allocation = Allocation(point, None, with_baseline=True)
    placements = backends.placeholders(allocation.specs, point.device)
    launch = Launch(point, placements, 0)
    program = allocation.bind(launch, placements, checking=True)
    allocation.bind_baseline(placements)
    return DryRun(allocation, placements, launch, program)
