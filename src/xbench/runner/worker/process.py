"""A worker process, seen from the parent."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from multiprocessing import Pipe
from multiprocessing.reduction import send_handle
from pathlib import Path
from typing import Any

from xbench.errors import UserError
from xbench.results.files import writing_to
from xbench.runner.worker.main import STREAMS

PATH_VARIABLES = (
    "PYTHONPATH",
    "XBENCH_CACHE",
    "TT_METAL_HOME",
    "TT_METAL_CACHE",
    "TT_METAL_RUNTIME_ROOT",
    "TT_MESH_GRAPH_DESC_PATH",
)
POLL_S = 0.1
# Closing a card takes a few seconds; a worker that takes longer is stuck in a kernel.
CLOSE_TIMEOUT_S = 30
INTERRUPT_TIMEOUT_S = 10
ENDED_FROM_OUTSIDE = (0, signal.SIGKILL, signal.SIGTERM, signal.SIGUSR2)
OWN_SIGNAL_WAIT_S = 2
LOG_TAIL_BYTES = 16_000
LOG_TAIL_LINES = 20
# Python's report of a fatal signal would push the last words out: keep only its innermost frames.
_STACK_DUMP_REST = re.compile(r"((?:^  File .* line \d+ in .*\n){3})(?:  File .*\n)*|^Extension modules:.*", re.M)


class Died(Exception):
    """The worker ended by itself. The message has the end of its log."""

    def __init__(self, message: str, by_exception: bool) -> None:
        super().__init__(message)
        self.by_exception = by_exception  # of Python's, which is a fault in the software and not in a card


class Overdue(Exception):
    """The worker did not answer in time."""


class Stopped(Exception):
    """The run is being stopped."""


def _with_absolute_paths(env: Mapping[str, str]) -> dict[str, str]:
    """The worker runs in the log folder, where a relative path would mean something else."""
    return dict(env) | {
        name: os.pathsep.join(os.path.abspath(os.path.expanduser(path)) for path in env[name].split(os.pathsep))
        for name in PATH_VARIABLES
        if env.get(name)
    }


class _Started:
    """A process that has yet to be told where to work. It is killed when the thread that made this ends."""

    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-u", "-m", "xbench.runner.worker.main", str(theirs.fileno()), str(os.getpid())],
                cwd="/",  # where no file of the user's can take a module's place
                env=_with_absolute_paths(os.environ),
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is the parent's to handle, and a kill takes compilers along
            )


_spares: list[_Started] = []


@contextlib.contextmanager
def head_start() -> Iterator[None]:
    """The first worker loads its modules while this process loads its own."""
    _spares.append(_Started())
    try:
        yield
    finally:
        while _spares:
            with (spare := _spares.pop()).connection, spare.process:
                spare.process.kill()


class WorkerProcess:
    def __init__(self, log: Path, stop: threading.Event, env: Mapping[str, str], has_terminal: bool = False) -> None:
        """It works in the folder of its log. One that `has_terminal` has this process's folder, input and output."""
        self._log, self.stop = None if has_terminal else log, stop
        with contextlib.ExitStack() as stack:
            streams = list(STREAMS)
            with writing_to(log.parent):
                log.parent.mkdir(parents=True, exist_ok=True)
                if not has_terminal:
                    nothing, output = stack.enter_context(open(os.devnull)), stack.enter_context(log.open("ab"))
                    streams = [nothing.fileno(), output.fileno(), output.fileno()]
            try:
                started = _spares.pop()
            except IndexError:
                started = _Started()
            self._connection, self._process, self.pid = started.connection, started.process, started.process.pid
            with contextlib.suppress(OSError):  # the first request finds that it has died
                self._connection.send(
                    (Path.cwd() if has_terminal else log.parent.absolute(), _with_absolute_paths(env))
                )
                for stream in streams:
                    send_handle(self._connection, stream, self.pid)

    def send(self, message: Any) -> None:
        try:
            self._connection.send(message)
        except OSError:
            raise self._death() from None

    def receive(self, timeout_s: float, is_held_up: Callable[[], bool] | None, is_aside: Callable[[Any], bool]) -> Any:
        """The time starts again for as long as the worker `is_held_up`. It waits on after a message that `is_aside`."""
        deadline = time.monotonic() + timeout_s
        try:
            while not self._connection.poll(POLL_S) or is_aside(message := self._connection.recv()):
                if self.stop.is_set():
                    raise Stopped
                if self._process.poll() is not None and not self._connection.poll():
                    raise EOFError  # a child of the worker still holds its end
                if is_held_up and is_held_up():
                    deadline = time.monotonic() + timeout_s
                elif time.monotonic() > deadline:
                    raise Overdue
        except (EOFError, OSError):
            raise self._death() from None
        if isinstance(message, UserError):
            raise message
        return message

    def close(self, interrupt: bool = False) -> bool:
        """Lets the worker close its device, interrupting its point if asked. False if it had to be killed."""
        with contextlib.suppress(OSError):
            self._connection.send(None)
        if interrupt:
            self._process.send_signal(signal.SIGINT)
        try:
            self._process.wait(INTERRUPT_TIMEOUT_S if interrupt else CLOSE_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            return False
        finally:
            self.kill()
        return True

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        # A process stuck in the card's driver may not die until the reset.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(INTERRUPT_TIMEOUT_S)
        self._connection.close()

    def _death(self) -> Died:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(INTERRUPT_TIMEOUT_S)
        self.kill()
        code = self._process.returncode or 0
        # Slurm and a shutdown signal every process in turn. Then the point is not at fault, and gets no row.
        if -code in ENDED_FROM_OUTSIDE and self.stop.wait(OWN_SIGNAL_WAIT_S):
            raise Stopped
        cause = (
            f"was killed by signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exited with status {code}"
        )
        said = f"the worker {cause}.{_last_words(self._log)}" if self._log else f"its process {cause}."
        return Died(said, by_exception=code == 1)


def _last_words(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - LOG_TAIL_BYTES))
        text = file.read().decode(errors="replace")
    tail = [line for line in _STACK_DUMP_REST.sub(r"\1", text).splitlines() if line.strip()][-LOG_TAIL_LINES:]
    return "\n".join([f" The end of {log}:" if tail else " Its log is empty.", *tail])
