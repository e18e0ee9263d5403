"""Times each shipped workload at its default size on the emulator, from the command line, with a warm kernel cache."""

import subprocess
import sys
import tempfile
import time

EXPERIMENTS = ("bcast2", "mcast", "bres", "segtail")
TARGET_S = 10


def seconds(experiment: str, outputs: str) -> float:
    command = [sys.executable, "-m", "xbench", f"+exp={experiment}", "device=emu", f"outputs={outputs}"]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as outputs:
        for experiment in EXPERIMENTS:
            seconds(experiment, outputs)  # fills the cache
            print(f"{experiment:8} {seconds(experiment, outputs):5.1f} s (target: under {TARGET_S} s)")


if __name__ == "__main__":
    main()
