"""What importing ttnn shows, learnt in a process of its own and with no card opened."""

import os
import subprocess
import sys
import tempfile
from typing import NamedTuple

from xbench.devices.ttnn import abilities, profiler, simulators

# A source build's libraries can take a while to load from a network disk.
TIMEOUT_S = 120
IMPORTED_MARK = "ttnn imported, and lacks:"
# Asking for the architecture makes ttnn read its environment, and so refuse a profiler that it lacks.
SCRIPT = f"""
import ttnn
from {abilities.__name__} import missing_names
print({IMPORTED_MARK!r}, *missing_names(), flush=True)
ttnn.get_arch_name()
"""


class Trial(NamedTuple):
    import_error: str  # empty if it imports
    missing_names: frozenset[str] = frozenset()
    has_profiler: bool = False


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
            return Trial(f"no answer in {TIMEOUT_S} s")
    _, has_imported, rest = done.stdout.partition(IMPORTED_MARK)
    if not has_imported:
        return Trial(done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}")
    missing = frozenset(rest.partition("\n")[0].split())
    return Trial("", missing, profiler.ABSENT_MARK not in done.stdout + done.stderr)
