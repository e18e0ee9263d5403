"""What importing ttnn shows, learnt in a process of its own and with no card opened."""

import os
import subprocess
import sys
import tempfile
from typing import NamedTuple

from xbench.devices.ttnn import installation, profiler, simulators

# A source build's libraries can take a while to load from a network disk.
TIMEOUT_S = 120
IMPORTED_MARK = "ttnn imported"
COMPLETE_MARK = "ttnn has the calls"
# Asking for the architecture makes ttnn read its environment, and so refuse a profiler that it lacks.
SCRIPT = f"""
import ttnn
print({IMPORTED_MARK!r}, flush=True)
if all(hasattr(ttnn._ttnn.cluster, call) for call in {installation.NEEDED_CALLS}):
    print({COMPLETE_MARK!r}, flush=True)
ttnn.get_arch_name()
"""


class Trial(NamedTuple):
    import_error: str  # empty if it imports
    has_needed_calls: bool
    has_profiler: bool


def try_ttnn() -> Trial:
    """Naming a simulator that is not there keeps ttnn off the cards."""
    with tempfile.TemporaryDirectory() as folder:
        env = {**os.environ, **profiler.ENVIRONMENT, simulators.SIMULATOR_VARIABLE: f"{folder}/absent.so"}
        command = [sys.executable, "-c", SCRIPT]
        try:
            done = subprocess.run(
                command, cwd=folder, env=env, capture_output=True, errors="replace", timeout=TIMEOUT_S
            )
        except subprocess.TimeoutExpired:
            return Trial(f"no answer in {TIMEOUT_S} s", False, False)
    if IMPORTED_MARK not in done.stdout:
        return Trial(done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}", False, False)
    return Trial("", COMPLETE_MARK in done.stdout, profiler.ABSENT_MARK not in done.stdout + done.stderr)
