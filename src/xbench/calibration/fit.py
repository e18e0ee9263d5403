"""From timings to the chip that explains them best. Rows that are held out take no part."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from xbench.calibration.replay import Replays
from xbench.emu.model.chip import Chip
from xbench.emu.model.costs import MOST, least

LONE = "issuer_w * issuer_h == 1"
L1, DRAM, MULTICAST = "memory == 'l1'", "memory != 'l1'", "mechanism != 'unicast'"
READ, WRITE = "op == 'read'", "op == 'write'"
# Each cost, with the timings that depend on it. With one issuer a time is nearly linear in the costs.
OF_ONE_ISSUER = {
    "noc_load": "bytes <= 1024",
    "poll_again": f"{L1} and {READ} and bytes <= 2048",
    "flit": "bytes > 256",
    "packet_gap": "bytes > 256",
    "l1_latency": L1,
    "l1_read_flit": f"{L1} and {READ}",
    "reserve": MULTICAST,
    "reserve_hop": MULTICAST,
    "reserved_hop": MULTICAST,
    "dram_read_latency": f"{DRAM} and {READ}",
    "dram_write_latency": f"{DRAM} and {WRITE}",
    "dram_bytes_per_cycle": DRAM,
    "dram_access": DRAM,
    "dram_short_write": f"{DRAM} and {WRITE} and bytes < 128",
}
OF_CONTENTION = {
    "dram_read_service": f"{DRAM} and {READ}",
    "dram_pending_responses": f"{DRAM} and {READ}",
    "dram_write_backlog": f"{DRAM} and {WRITE}",
    "read_service": f"{L1} and {READ}",
    "pending_responses": f"{L1} and {READ}",
    "pool_flits": READ,
    "credit": "mechanism == 'unicast'",
    "backoff": MULTICAST,
    "longest_backoff": MULTICAST,
}
# These two are of the stream experiment.
QUIET = "not reads and not writes"
OF_STARTS = dict.fromkeys(("start_hop", "start_noc", "start_copy", "fetch", "compute_fetch", "vector_fetch"), QUIET)
OF_STREAMS = {
    "dram_read_row": "reads and not writes",
    "dram_write_row": "writes and not reads",
    "dram_turn": "reads and writes",
    "dram_reads_share": "reads and writes",
}
# The smallest steps of the costs that are not whole numbers.
FRACTIONS = {"flit": 0.005, "l1_read_flit": 0.005, "packet_gap": 0.125, "dram_bytes_per_cycle": 0.1, "dram_access": 0.5}
FRACTIONS |= dict.fromkeys(
    ("start_copy", "fetch", "compute_fetch", "vector_fetch", "dram_turn", "dram_reads_share"), 0.05
)
MOST_ROUNDS = 5
NOISE = 0.01  # larger errors count in proportion, not squared, so that a few odd rows cannot pull the fit
# Contention is chaotic: any change moves the error a little, and a search that followed that would fit the noise.
LEAST_GAIN = 0.03
MOST_FUSED = 2


def fit(chip: Chip, replays: Replays, report: Callable[[str], None], streams: Replays | None = None) -> Chip:
    """Starts from `chip`'s costs, and leaves alone those of which the timings say nothing."""
    timings = replays.timings.query("not held_out")
    lone, contending = timings.query(LONE), timings.query(f"not ({LONE})")
    report(f"Finding the fused {chip.arch.fuses}.")
    chip = find_fused(chip, replays, lone.query("mechanism == 'multicast' and transactions >= 16 and bytes <= 1024"))
    if streams:
        report("Fitting the costs of starting, and of cold code.")
        chip = _fit_starts(chip, streams)
    report(f"Fitting {len(OF_ONE_ISSUER)} costs to {len(lone)} timings of one issuer.")
    chip = _solve(chip, replays, lone, OF_ONE_ISSUER)
    if streams:
        chip = _fit_starts(chip, streams)  # even a barrier with nothing to wait for loads the NoC's registers
    chip = find_fused_bank(chip, replays, contending.query(f"{DRAM} and bytes >= 1024"))
    report(f"Fitting {len(OF_CONTENTION)} costs to {len(contending)} timings of many issuers.")
    for name, relevant in OF_CONTENTION.items():
        chip = _search(chip, replays, name, contending.query(relevant))
    if streams:
        report("Fitting DRAM's rows and turns.")
        for name, relevant in OF_STREAMS.items():
            chip = _search(chip, streams, name, streams.timings.query(f"not held_out and {relevant}"))
    return chip


def _fit_starts(chip: Chip, streams: Replays) -> Chip:
    # Only an NCRISC with a RAM of its own has its code copied.
    costs = {name: rows for name, rows in OF_STARTS.items() if name != "start_copy" or chip.arch.ncrisc_code_bytes}
    return _solve(chip, streams, streams.timings.query(f"not held_out and {QUIET}"), costs)


def find_fused(chip: Chip, replays: Replays, multicasts: pd.DataFrame) -> Chip:
    """An unlinked multicast's time is linear in its hops, whatever the costs: the true layout fits a line best."""
    calls = multicasts["transactions"].to_numpy(float)
    measured = multicasts["cycles"].to_numpy(float) / calls

    def scatter(trial: Chip) -> float:
        terms = np.stack([np.ones(len(calls)), replays.cycles(trial, multicasts) / calls], axis=1) / measured[:, None]
        weights = np.linalg.lstsq(terms, np.ones(len(calls)), rcond=None)[0]
        return float(abs(terms @ weights - 1).sum())

    lines, used = chip.fusable
    choices = [chip.fused, *combinations(lines, min(len(lines) - used, MOST_FUSED))]
    layouts = dict.fromkeys(_within_grid(fused, lines, used) for fused in choices)
    return min((replace(chip, fused=fused) for fused in layouts), key=scatter)


def find_fused_bank(chip: Chip, replays: Replays, timings: pd.DataFrame) -> Chip:
    """Banks in one row share its links, so which one a card lacks shows when many cores use them all."""
    trials = [chip, *(replace(chip, fused_bank=bank) for bank in chip.fusable_banks)]
    return min(trials, key=lambda trial: abs(replays.errors(trial, timings)).sum()) if trials[1:] else chip


def _within_grid(fused: tuple[int, ...], lines: tuple[int, ...], used: int) -> tuple[int, ...]:
    """A fused line beyond the last that kernels use changes no route, so no timing can show it."""
    last = [line for line in lines if line not in fused][used - 1]
    return tuple(line for line in fused if line < last)


def _changed(chip: Chip, costs: Mapping[str, float]) -> Chip:
    """With the nearest costs that are whole steps, and in range."""
    nearest = {}
    for name, value in costs.items():
        step = FRACTIONS.get(name, 1)
        nearest[name] = round(min(max(round(value / step) * step, least(name)), MOST), 3)
    return replace(chip, calibrated={**chip.calibrated, **nearest})


def _solve(chip: Chip, replays: Replays, timings: pd.DataFrame, free: Mapping[str, str]) -> Chip:
    """Gauss-Newton, for as long as the error falls."""
    errors = replays.errors(chip, timings)
    for _ in range(MOST_ROUNDS):
        move = _best_move(chip, replays, timings, errors, free)
        for share in (1, 0.5):
            trial = _changed(chip, {name: chip.costs[name] + share * change for name, change in move.items()})
            trial_errors = replays.errors(trial, timings)
            if abs(trial_errors).sum() < abs(errors).sum():
                chip, errors = trial, trial_errors
                break
        else:
            break
    return chip


def _best_move(
    chip: Chip, replays: Replays, timings: pd.DataFrame, errors: np.ndarray, free: Mapping[str, str]
) -> dict[str, float]:
    costs = chip.costs
    steps = np.array([2 * FRACTIONS.get(name, 1) for name in free])
    slopes = np.zeros((len(timings), len(steps)))
    for column, (name, relevant) in enumerate(free.items()):
        rows = np.asarray(timings.eval(relevant), bool)
        trial = _changed(chip, {name: costs[name] + steps[column]})
        slopes[rows, column] = replays.errors(trial, timings[rows]) - errors[rows]
    # Moving a cost by its whole size weighs as much as one row's noise, which holds those that look alike.
    pull = NOISE * steps / np.maximum([costs[name] for name in free], 4 * steps)
    lowest = np.array([least(name) - costs[name] for name in free]) / steps
    found = least_squares(
        lambda move: np.concatenate([errors + slopes @ move, pull * move]),
        np.full(len(steps), 0.1),
        jac=lambda _: np.concatenate([slopes, np.diag(pull)]),
        bounds=(lowest, np.inf),
        loss="soft_l1",
        f_scale=NOISE,
    )
    return dict(zip(free, (found.x * steps).tolist(), strict=True))


def _search(chip: Chip, replays: Replays, name: str, timings: pd.DataFrame) -> Chip:
    """Moves one cost in steps of about a fifth, for as long as the error falls."""
    error = abs(replays.errors(chip, timings)).sum()
    start = chip
    for direction in (1, -1):
        while True:
            value = chip.costs[name]
            trial = _changed(chip, {name: value + direction * max(value / 5, FRACTIONS.get(name, 1))})
            trial_error = abs(replays.errors(trial, timings)).sum()
            if trial_error >= (1 - LEAST_GAIN) * error:
                break
            chip, error = trial, trial_error
        if chip is not start:
            break
    return chip
