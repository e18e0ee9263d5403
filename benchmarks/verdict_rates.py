"""How often a comparison of unchanged code holds a false verdict, and how often true changes are found.

Runs have 30 heavy-tailed samples and 1% drift. Points are judged with the functions that `compare` uses. The last
line goes through the store and `xbench compare --fail-on-regression` as well.
"""

import argparse
import io
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
from synthetic_runs import TAILS, draw, row

from xbench.analysis.medians import median_errors
from xbench.analysis.statistics import Thresholds, judge, pool_drift, summarize
from xbench.cli.main import main as xbench
from xbench.results.store import RowWriter

MAX_FALSE = 0.01
# Runs a round, points a comparison, whether a run's points drift together, and the slowdown to be found.
CASES = (
    (1, 1, False, 0.07),
    (1, 20, False, 0.10),
    (1, 200, False, 0.10),
    (1, 200, True, 0.10),
    (3, 1, False, 0.05),
    (3, 20, False, 0.07),
    (3, 20, True, 0.07),
    (3, 200, False, 0.07),
)
THRESHOLDS = Thresholds().on("blackhole")


def side(rng, times, runs, tail, shared):
    samples = np.concatenate([draw(rng, times, tail, shared) for _ in range(runs)])
    medians = np.median(samples, axis=1)
    by_point = (values.reshape(runs, -1).T.tolist() for values in (medians, median_errors(samples) / medians))
    return [summarize(*point) for point in zip(*by_point, strict=True)]


def verdicts(pairs):
    return [verdict for verdict, _ in judge(pairs, pool_drift(pairs, THRESHOLDS.drift), THRESHOLDS)]


def rates(rng, comparisons, tail, runs, points, shared, change):
    """Of a false `slower`, of any false verdict, and of finding one point that is truly slower among the others."""
    gate = wrong = found = 0
    for _ in range(comparisons):
        times = rng.uniform(10, 1000, points)
        pairs = list(zip(*(side(rng, times, runs, tail, shared) for _ in "ab"), strict=True))
        unchanged = verdicts(pairs)
        gate += "slower" in unchanged
        wrong += "slower" in unchanged or "faster" in unchanged
        a, b = pairs[0]
        found += verdicts([(a, b._replace(time=b.time * (1 + change))), *pairs[1:]])[0] == "slower"
    return gate / comparisons, wrong / comparisons, found / comparisons


def through_the_store(rng, comparisons, points=200):
    failed = 0
    for _ in range(comparisons):
        times = rng.uniform(10, 1000, points)
        with tempfile.TemporaryDirectory() as outputs:
            for name in "12":
                with RowWriter(Path(outputs), name) as writer:
                    for index, samples in enumerate(draw(rng, times)):
                        writer.append(row({"n": index}, samples, round=name))
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                failed += xbench(["compare", "demo", "--outputs", outputs, "--fail-on-regression"]) != 0
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comparisons", type=int, default=2000, help="of each case")
    comparisons = parser.parse_args().comparisons
    rng = np.random.default_rng(0)
    worst = 0
    print(f"{'samples; runs a round; points a comparison':<50}{'gate fails':>11}{'any false':>11}{'found':>16}")
    for tail in TAILS:
        for runs, points, shared, change in CASES:
            gate, wrong, found = rates(rng, comparisons, tail, runs, points, shared, change)
            worst = max(worst, gate)
            case = f"{tail}; {runs}; {points}{' drifting together' if shared else ''}"
            print(f"{case:<50}{gate:>11.2%}{wrong:>11.2%}{f'{found:.1%} of {change:.0%}':>16}", flush=True)
    stored = comparisons // 10
    print(
        f"Through the store, 200 points: the gate failed in {through_the_store(rng, stored)} of {stored} comparisons."
    )
    return int(worst >= MAX_FALSE)


if __name__ == "__main__":
    sys.exit(main())
