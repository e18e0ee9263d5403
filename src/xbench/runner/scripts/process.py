"""Starting a script's process. The first may start early, and do its imports while the parent does its own."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from xbench.runner.worker.process import WorkerProcess

_early: list[tuple[dict[str, str], WorkerProcess]] = []
_taking = threading.Lock()


@contextmanager
def head_start() -> Iterator[None]:
    _early.append((dict(os.environ), script_process(threading.Event(), os.environ)))
    try:
        yield
    finally:
        while _early:
            _early.pop()[1].kill()


def script_process(stop: threading.Event, environment: Mapping[str, str]) -> WorkerProcess:
    with _taking:  # each device has a thread
        if _early and _early[0][0] == environment:
            _, process = _early.pop()
            process.stop = stop
            return process
    # Without assertions a script would have no check.
    checking = {name: value for name, value in environment.items() if name != "PYTHONOPTIMIZE"}
    return WorkerProcess(None, stop, checking, "xbench.runner.scripts.main")
