"""Running a card's reset command, which can itself hang."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path


def run_reset(command: Sequence[str], env: Mapping[str, str], timeout_s: float, log: Path) -> str | None:
    """Says what went wrong, if anything did. Ctrl-C does not reach it: half a reset leaves the card unusable."""
    with log.open("ab") as output:
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env, start_new_session=True
            )
        except OSError as error:
            return f"{command[0]} cannot be run ({error.strerror}); set device.reset"
    try:
        status = process.wait(timeout_s)
    except subprocess.TimeoutExpired:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGKILL)
            process.wait(1)
        return f"{command[0]} did not end within device.reset_timeout={timeout_s:g} seconds"
    return f"{command[0]} exited with status {status}" if status else None
