"""Starting a run's processes. The first may start early, and do its imports while the parent does its own."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from xbench.runner.worker.process import WorkerProcess

Start = Callable[[threading.Event, Mapping[str, str]], WorkerProcess]

_early: dict[Start, tuple[dict[str, str], WorkerProcess]] = {}
_taking = threading.Lock()


@contextmanager
def head_start(start: Start) -> Iterator[None]:
    _early[start] = dict(os.environ), start(threading.Event(), os.environ)
    try:
        yield
    finally:
        if unused := _early.pop(start, None):
            unused[1].kill()


def started_early(start: Start, stop: threading.Event, environment: Mapping[str, str]) -> WorkerProcess | None:
    """A card's process has an environment of its own, and so starts when it is needed."""
    with _taking:  # each device has a thread
        if start not in _early or _early[start][0] != environment:
            return None
        _, process = _early.pop(start)
    process.stop = stop
    return process


def worker_without_log(stop: threading.Event, environment: Mapping[str, str]) -> WorkerProcess:
    return WorkerProcess(Path(os.devnull), stop, environment)


def script_process(stop: threading.Event, environment: Mapping[str, str]) -> WorkerProcess:
    # Without assertions a script would have no check.
    checking = {name: value for name, value in environment.items() if name != "PYTHONOPTIMIZE"}
    return WorkerProcess(None, stop, checking, "xbench.runner.scripts.main")
