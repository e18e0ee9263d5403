"""Kills a sweep with SIGKILL at random moments, resuming after each, and counts rows lost or doubled.

python benchmarks/kills.py [KILLS]
"""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pandas as pd
from trivial import cost_of, make_workspace, sweep

from xbench.results.store import read_rows

KILLS = int(sys.argv[1]) if sys.argv[1:] else 50
POINTS = 6000

rng = random.Random(0)
lost = doubled = mid_sweep = kills = 0
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    make_workspace(folder)
    cost_of(sweep(1), folder)
    whole = cost_of(sweep(POINTS, "device.workers=2"), folder).seconds
    while kills < KILLS:
        # Each sweep is killed until it gets through, so kills also hit start-up, recovery and the final write.
        outputs = Path(tempfile.mkdtemp(dir=folder))
        command = sweep(POINTS, "device.workers=2", "resume=1", f"outputs={outputs}")
        seen: Counter[int] = Counter()
        while True:
            process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            if kills < KILLS:
                time.sleep(rng.uniform(0, whole))
                process.kill()
            was_killed = process.wait() < 0
            for file in outputs.glob("results/**/*.parquet"):
                pd.read_parquet(file)
            now = Counter(row["n"] for row in read_rows(outputs, columns=["n"]))
            lost += (seen - now).total()
            kills += was_killed
            mid_sweep += was_killed and seen.total() < now.total() < POINTS
            seen = now
            if not was_killed:
                break
        stored = pd.concat(map(pd.read_parquet, outputs.glob("results/**/*.parquet")))
        lost += POINTS - stored.n.nunique()
        doubled += len(stored) - stored.n.nunique()
print(f"{kills} kills, {mid_sweep} of them while rows were being stored: {lost} rows lost, {doubled} doubled")
raise SystemExit(bool(lost or doubled))
