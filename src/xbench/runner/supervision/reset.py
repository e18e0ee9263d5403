"""Running a card's reset command, which can itself hang."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from xbench.runner.worker.process import POLL_S, Stopped


def run_reset(
    command: Sequence[str], env: Mapping[str, str], timeout_s: float, log: Path, stop: threading.Event
) -> str | None:
    """Says what went wrong, if anything did. The command's output goes to the log."""
    with log.open("ab") as output:
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env, start_new_session=True
            )
        except OSError as error:
            return f"{command[0]} cannot be run ({error.strerror}); set device.reset"
    deadline = time.monotonic() + timeout_s
    try:
        while process.poll() is None:
            if stop.wait(POLL_S):
                raise Stopped
            if time.monotonic() > deadline:
                return f"{command[0]} did not end within device.reset_timeout={timeout_s:g} seconds"
    finally:
        if process.poll() is None:
            with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGKILL)
                process.wait(1)
    return f"{command[0]} exited with status {process.returncode}" if process.returncode else None
