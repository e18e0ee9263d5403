"""What run options mean to `measure`, and to the watcher of a point's reads."""

from collections.abc import Callable

from xbench.devices.base import TimingRequest
from xbench.inputs.watcher import Watcher
from xbench.measuring.measure import Method
from xbench.measuring.time_limit import TimeLimit
from xbench.runner.jobs import Job
from xbench.runner.worker.messages import Checkpoint


def method_of(job: Job, send: Callable[[Checkpoint], object], stem: str = "") -> Method:
    options, filed = job.point.options, job.filed
    files = filed.run.logs / f"point-{filed.index}{stem}"
    timing = TimingRequest(options.reps, options.run.budget, options.prof, files, what_if_s=options.timeout / 4)
    limit = TimeLimit(options.timeout, lambda on_device: send(Checkpoint(on_device)))
    verify = options.verify or job.point.is_script
    return Method(verify, options.run.shake_seeds, timing if options.time else None, limit)


def watch(watcher: Watcher, job: Job) -> None:
    watcher.roots, watcher.outputs, watcher.mirror = job.filed.roots, job.filed.run.outputs, job.mirror
