"""Fits the constants in emu/costs.py to silicon, by running the noc experiment's kernels on the emulator.

It searches one constant at a time from today's values, on a sample of the configurations that are not held out, and
prints the result. A few minutes.
"""

import argparse

import numpy as np
import silicon

from xbench.emu import _core
from xbench.emu.model.costs import COSTS, FITTED

ROWS_A_CONFIGURATION = {"one issuer": 6, "many issuers": 16}
MOST_WORK = 25_000
# Contention is chaotic: any change moves the loss a little, and a search that followed that would fit the sample.
LEAST_GAIN = 0.004
FRACTIONAL = {"flit": 0.02, "packet_gap": 0.5, "starved_flit": 1, "dram_bytes_per_cycle": 1}  # and their first steps


def sample(rows):
    rows = rows[~rows.held_out & (rows.work <= MOST_WORK)].sample(frac=1, random_state=0)
    taken = rows.groupby(silicon.CONFIGURATION).cumcount() < rows.issuers.map(ROWS_A_CONFIGURATION)
    return rows[taken].reset_index(drop=True)


def depends_on(name, rows):
    if name.startswith("dram"):
        return rows.memory != "l1"
    if "backoff" in name:
        return (rows.mechanism != "unicast") & (rows.n_issuers > 1)
    if name.startswith("reserve"):
        return rows.mechanism != "unicast"
    return np.ones(len(rows), bool)


class Fit:
    def __init__(self, rows):
        self.rows = rows
        self.replays = [silicon.Replay(row) for row in rows.itertuples()]
        # An error counts in proportion to its row's target.
        self.weights = 1 / rows.issuers.map(lambda issuers: silicon.TARGETS[issuers][0]).to_numpy()
        self.costs = dict(COSTS)
        self.losses = self.measure(self.costs, np.arange(len(rows)))

    def measure(self, costs, numbers):
        device = silicon.emulator(costs, frozenset(_core.CHECKS))
        modelled = np.array([self.replays[number].cycles(device) for number in numbers])
        return self.weights[numbers] * abs(np.log(modelled / self.rows.cycles.to_numpy()[numbers]))

    def improves(self, name, value):
        numbers = np.flatnonzero(depends_on(name, self.rows))
        losses = self.measure(self.costs | {name: value}, numbers)
        if losses.sum() > (1 - LEAST_GAIN) * self.losses[numbers].sum():
            return False
        self.costs[name], self.losses[numbers] = value, losses
        print(f"{name} = {value:g}: loss {self.losses.mean():.4f}", flush=True)
        return True

    def search(self, name, scale):
        step = scale * FRACTIONAL[name] if name in FRACTIONAL else max(1, round(scale * self.costs[name] / 6))
        for signed in (step, -step):
            start = self.costs[name]
            while self.costs[name] + signed > 0 and self.improves(name, round(self.costs[name] + signed, 3)):
                pass
            if self.costs[name] != start:
                return


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", help="the measurements")
    fit = Fit(sample(silicon.load(parser.parse_args().csv)))
    print(f"{len(fit.rows)} rows: loss {fit.losses.mean():.4f}", flush=True)
    for scale in (1, 0.25):
        for name in FITTED:
            fit.search(name, scale)
    for name, before in FITTED.items():
        print(f'"{name}": {fit.costs[name]:g},' + f"  # was {before:g}" * (fit.costs[name] != before))


if __name__ == "__main__":
    main()
