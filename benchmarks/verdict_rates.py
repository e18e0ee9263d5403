"""How often `compare` calls same-code points changed, and how often it finds true changes.

Runs have 30 heavy-tailed samples and 1% drift. Half of the changes go up and half down. Points are judged
with the functions that `compare` uses. The last line goes through the store and `xbench.compare` as well.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from synthetic_runs import TAILS, draw, row

from xbench.analysis.medians import median_errors
from xbench.analysis.statistics import Thresholds, margin, pool_drift, summarize, verdict
from xbench.comparing import compare
from xbench.results.store import RowWriter

MAX_FALSE, MIN_FOUND = 0.01, 0.95
CHANGES = {1: 0.07, 3: 0.05}  # by runs a round
# How many points one comparison has, and whether a run's points drift together. With one run nothing is pooled over
# points, so their number has no effect.
SHAPES = {1: ((1, False), (4, True)), 3: ((1, False), (4, False), (4, True), (100, False), (100, True))}
POINTS = {1: 100_000, 3: 20_000}  # a case


def side(rng, times, runs, tail, size, shared):
    medians, errors = [], []
    for _ in range(runs):
        if shared:
            samples = np.concatenate([draw(rng, part, tail, shared=True) for part in times.reshape(-1, size)])
        else:
            samples = draw(rng, times, tail)
        medians.append(np.median(samples, axis=1))
        errors.append(median_errors(samples) / medians[-1])
    return [
        summarize(*point) for point in zip(np.transpose(medians).tolist(), np.transpose(errors).tolist(), strict=True)
    ]


def verdicts(a, b, size):
    thresholds, found = Thresholds(), []
    for start in range(0, len(a), size):
        pairs = list(zip(a[start : start + size], b[start : start + size], strict=True))
        drift = pool_drift(pairs, thresholds.drift)
        found += [verdict(x.time, y.time, margin((x, y), drift, thresholds), thresholds) for x, y in pairs]
    return np.array(found)


def rates(same, changed, signs):
    found = changed == np.where(signs > 0, "slower", "faster")
    return np.isin(same, ("faster", "slower")).mean(), found.mean(), found[signs > 0].mean()


def through_the_store(rng, points=5000):
    times, signs = rng.uniform(10, 1000, points), np.resize([1, -1], points)
    with tempfile.TemporaryDirectory() as outputs:
        for name, true in (("1", times), ("2", times), ("3", times * (1 + CHANGES[1] * signs))):
            with RowWriter(Path(outputs), name) as writer:
                for index, samples in enumerate(draw(rng, true)):
                    writer.append(row({"n": index}, samples, round=name))
        same, changed = (compare("demo", "1", name, outputs=outputs).verdict.to_numpy() for name in "23")
    return rates(same, changed, signs)


def main():
    rng = np.random.default_rng(0)
    results = []

    def report(case, false, found, slowdowns):
        results.append(false <= MAX_FALSE and found >= MIN_FOUND)
        print(f"{case:<58}{false:>7.2%}{found:>8.1%}{slowdowns:>11.1%}{'' if results[-1] else '  MISSED'}")

    print(f"{'samples; runs a round, change; points a comparison':<58}{'false':>7}{'found':>8}{'slowdowns':>11}")
    for tail in TAILS:
        for runs, change in CHANGES.items():
            signs = np.resize([1, -1], POINTS[runs])
            for size, shared in SHAPES[runs]:
                times = rng.uniform(10, 1000, POINTS[runs])
                a, same, changed = (
                    side(rng, true, runs, tail, size, shared) for true in (times, times, times * (1 + change * signs))
                )
                case = f"{tail}; {runs}, {change:.0%}; {size}{' drifting together' if shared else ''}"
                report(case, *rates(verdicts(a, same, size), verdicts(a, changed, size), signs))
    report("t3, 1%; 1, 7%; 5000, through the store", *through_the_store(rng))
    print(f"Target: false at most {MAX_FALSE:.0%}, found at least {MIN_FOUND:.0%}.")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
