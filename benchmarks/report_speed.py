"""The CPU time of `xbench compare`, `report` and `rounds` on 100,000 rows in 1,000 runs, start-up included.

Each run has 100 points of 30 samples. The runs are spread over few or many rounds: with two, `compare` reads every row.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from synthetic_runs import draw, row

from xbench.results.encoding import to_line
from xbench.results.journal import Journal
from xbench.results.ledger import Entry, write_entry
from xbench.results.snapshots import save_snapshot

RUNS = 1000
POINTS = [{"bytes": 1024 << size, "depth": depth, "mode": "rc"} for size in range(10) for depth in range(1, 11)]
METRICS = json.dumps({"gbps": {"unit": "GB/s", "better": "higher", "timed": True}})


def fill(outputs, rounds):
    rng = np.random.default_rng(0)
    times = np.array([2 + point["bytes"] / 4e3 / point["depth"] ** 0.5 for point in POINTS])
    for version in range(rounds):
        lines = [f"constexpr int k{line} = {version if line == 40 else line};\n" for line in range(150)]
        files = {"kernels/demo/reader.cpp": "".join(lines).encode()}
        digest = save_snapshot(outputs, files)
        name = str(version + 1)
        write_entry(outputs, Entry(name, opens=True, after=str(version) if version else None, name=name))
        for run in range(RUNS // rounds):
            journal = Journal(outputs)
            shared = {"round": name, "xb_round_id": name, "run_id": f"{name}-{run}", "source_digest": digest}
            for point, samples in zip(POINTS, draw(rng, times * 0.5 ** (version / rounds)).tolist(), strict=True):
                stored = row(point, samples, **shared, xb_metrics=METRICS, xb_build=digest)
                journal.append(to_line(stored | {"gbps": point["bytes"] / stored["time_us"] / 1e3}))
            journal.seal()


def cpu_seconds(*words):
    before = os.times()
    subprocess.run([sys.executable, *words], check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, nargs="+", default=[2, 20, 1000], help="a store is made for each")
    for rounds in parser.parse_args().rounds:
        with tempfile.TemporaryDirectory() as folder:
            outputs = Path(folder)
            fill(outputs, rounds)
            for verb in ("compare", "report", "rounds"):
                seconds = min(cpu_seconds("-m", "xbench", verb, "demo", f"outputs={outputs}") for _ in range(2))
                print(f"{rounds:>5} rounds: {verb:<8}{seconds:6.2f} s", flush=True)
            print(f"{rounds:>5} rounds: the page is {(outputs / 'report-demo.html').stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
