"""The time of `xbench compare` and `xbench report` on 100,000 rows in 1,000 runs, start-up included.

Each run has 100 points of 30 samples. The runs are spread over few or many rounds: with two, `compare` reads every row.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from synthetic_runs import draw, row

from xbench.results.rounds import join_round
from xbench.results.snapshots import save_snapshot
from xbench.results.store import RowWriter

RUNS = 1000
POINTS = [{"bytes": 1024 << size, "depth": depth, "mode": "rc"} for size in range(10) for depth in range(1, 11)]
METRICS = json.dumps({"gbps": {"unit": "GB/s", "better": "higher", "timed": True}})
TARGETS_S = {"compare": 2, "report": 10}


def fill(outputs, rounds):
    rng = np.random.default_rng(0)
    times = np.array([2 + point["bytes"] / 4e3 / point["depth"] ** 0.5 for point in POINTS])
    for version in range(rounds):
        lines = [f"constexpr int k{line} = {version if line == 40 else line};\n" for line in range(150)]
        files = {"kernels/demo/reader.cpp": "".join(lines).encode()}
        digest = save_snapshot(outputs, files)
        name, _ = join_round(outputs, files, None, f"attempt {version}")
        for run in range(RUNS // rounds):
            with RowWriter(outputs, f"{name}-{run}") as writer:
                for point, samples in zip(POINTS, draw(rng, times * 0.5 ** (version / rounds)).tolist(), strict=True):
                    stored = row(point, samples, round=name, source_digest=digest, xb_metrics=METRICS)
                    writer.append(stored | {"gbps": point["bytes"] / stored["time_us"] / 1e3})


def measure(verb, outputs):
    """Wall and CPU seconds."""
    before, start = os.times(), time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "xbench", verb, "demo", f"outputs={outputs}"], check=True, capture_output=True
    )
    wall, after = time.perf_counter() - start, os.times()
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, nargs="+", default=[2, 20, 1000], help="a store is made for each")
    missed = False
    for rounds in parser.parse_args().rounds:
        with tempfile.TemporaryDirectory() as folder:
            outputs = Path(folder)
            fill(outputs, rounds)
            for verb, target in TARGETS_S.items():
                wall, cpu = min(measure(verb, outputs) for _ in range(3))
                missed |= wall >= target
                print(f"{rounds:>5} rounds: {verb:<8}{wall:6.2f} s ({cpu:.2f} s of CPU); target {target} s", flush=True)
            print(f"{rounds:>5} rounds: the page is {(outputs / 'report-demo.html').stat().st_size / 1e6:.1f} MB")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
