"""Seeded runs that stand in for a card's, for the benchmarks and tests of `compare` and `report`."""

import json
from datetime import datetime, timedelta, timezone
from itertools import count
from statistics import median

import numpy as np

SAMPLES = 30
DRIFT = 0.01

# Each gives samples about 1.
TAILS = {
    "t3, 1%": lambda rng, shape: 1 + 0.01 * rng.standard_t(3, shape),
    "t3, 2%": lambda rng, shape: 1 + 0.02 * rng.standard_t(3, shape),
    "1% and spikes": lambda rng, shape: (
        np.exp(rng.normal(0, 0.01, shape)) + (rng.random(shape) < 0.1) * 0.2 * rng.pareto(1.5, shape)
    ),
}

CARD = {"device": "ttnn", "dispatch": "eth", "device_version": "0.81.1", "timing": "trace"}
EMULATOR = {"device": "emu", "dispatch": "none", "device_version": "1", "xb_chip": "p150", "timing": "model"}

_seconds = count()


def draw(rng, times, tail="t3, 1%", shared=False, drift=DRIFT):
    """One run's samples, a row for each true time. With `shared`, all its points drift together."""
    times = np.asarray(times, float)[:, None]
    drifted = times * np.exp(rng.normal(0, drift, (1 if shared else len(times), 1)))
    return drifted * TAILS[tail](rng, (len(times), SAMPLES))


def row(params, samples, **columns):
    """An ok row from a card, unless `columns` say otherwise. Each starts later than the one before."""
    samples = [float(sample) for sample in samples]
    total = median(samples) if samples else None
    return {
        "exp": "demo",
        "round": "1",
        "note": "",
        "point_id": json.dumps(params),
        "status": "ok",
        "message": "",
        "verified": ["same"],
        "total_us": total,
        "time_us": total,
        "samples_us": samples,
        "baseline_samples_us": [],
        "output_digest": "d1",
        "device_id": 0,
        "device_grid": "12x10",
        "arch": "blackhole",
        "seed": 0,
        "hostname": "host",
        "started_at": datetime(2026, 1, 1, tzinfo=timezone.utc) + timedelta(seconds=next(_seconds)),
        "xb_params": json.dumps(params),
        "xb_metrics": "{}",
        **CARD,
        **params,
        **columns,
    }
