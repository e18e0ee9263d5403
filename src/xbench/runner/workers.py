"""How many points of a sweep the emulator runs at once, unless device.workers says."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from xbench import backends
from xbench.config.sweep import Sweep
from xbench.devices.settings import DeviceSettings
from xbench.errors import PointFailure, UserError
from xbench.experiment.scope import Unavailable
from xbench.hardware.tensors import ceil_div
from xbench.runner.precheck import plan_without_host

# Starting a worker costs about as much as a few small points.
POINTS_FOR_EACH_WORKER = 4
WORKER_BYTES = 400 * 2**20
BYTES_FOR_EACH_TENSOR_BYTE = 6  # the emulator's copy, the host's two, and a reference in wider numbers
UNKNOWN_TENSOR_BYTES = 256 * 2**20  # where only the host file knows the shapes
SIZED_POINTS = 16


def workers_that_fit(device: DeviceSettings, sweeps: Sequence[Sweep], points: int) -> int:
    if "workers" in device.model_fields_set or not backends.is_emulated(backends.resolve(device)[0]):
        return 1
    most = min(len(os.sched_getaffinity(0)), points // POINTS_FOR_EACH_WORKER)
    if most <= 1 or any(sweep.options().run.fail_fast for sweep in sweeps):
        return 1
    largest = max(size for sweep in sweeps for size in _tensor_bytes(sweep))
    return max(1, min(most, _available_bytes() // (WORKER_BYTES + BYTES_FOR_EACH_TENSOR_BYTE * largest)))


def _tensor_bytes(sweep: Sweep) -> Iterator[int]:
    """At the points that are most likely the largest: each axis in turn is put at its largest step."""
    values = sweep.first_values()
    yield _bytes_at(sweep, values)
    for axis in (axis for axis in sweep.axes if len(axis) > 1):
        steps = {*range(0, len(axis), ceil_div(len(axis), SIZED_POINTS)), len(axis) - 1}
        size, step = max((_bytes_at(sweep, values | axis[step]), step) for step in steps)
        values |= axis[step]
        yield size


def _bytes_at(sweep: Sweep, values: dict[str, object]) -> int:
    try:
        plan = plan_without_host(sweep.at(values))
        return sum(spec.pages * spec.page_bytes for spec in plan.tensors.values())
    except Unavailable:
        return UNKNOWN_TENSOR_BYTES
    except (PointFailure, UserError):
        return 0


def _available_bytes() -> int:
    """The machine's, or less if this process's control group has a limit."""
    fields = dict(line.split(":") for line in Path("/proc/meminfo").read_text().splitlines())
    available = int(fields["MemAvailable"].split()[0]) * 1024
    group = Path("/sys/fs/cgroup", Path("/proc/self/cgroup").read_text().strip().rpartition(":/")[2])
    limits = [
        file.read_text().strip() for folder in (group, *group.parents) if (file := folder / "memory.max").exists()
    ]
    return min([available, *(int(limit) for limit in limits if limit.isdecimal())])
