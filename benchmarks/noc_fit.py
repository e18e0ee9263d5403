"""Fits the costs in emu/model/costs.py to Tenstorrent's measurements, with the code of `xbench calibrate`.

It starts from today's values, takes a sample of the configurations that are not held out, and prints what it finds.
"""

import argparse

import numpy as np
import silicon

from xbench.calibration.accuracy import accuracy_by_group
from xbench.calibration.fit import fit
from xbench.calibration.replay import Replays

MOST_WORK = (600, 9_000)  # with one issuer, and with many
SIZES = (64, 256, 1024, 4096, 8192)  # each is a kernel to compile


def sample(rows):
    rows = rows[~rows.held_out & rows.bytes.isin(SIZES) & (rows.work <= np.where(rows.n_issuers == 1, *MOST_WORK))]
    rows = rows.sample(frac=1, random_state=0)
    shows_hops = (
        (rows.mechanism == "multicast") & (rows.n_issuers == 1) & (rows.bytes == 64) & (rows.transactions == 16)
    )
    # The card's times of DRAM and of contention scatter, so those need more rows.
    sizes_a_count = np.where((rows.memory != "l1") | (rows.n_issuers > 1), 4, 1)
    return rows[shows_hops | (rows.groupby([*silicon.CONFIGURATION, "transactions"]).cumcount() < sizes_a_count)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    silicon.add_arguments(parser)
    before, rows = silicon.load(parser.parse_args())
    replays = Replays(before, sample(rows))
    after = fit(before, replays, print)
    for label, chip in (("before", before), ("after", after)):
        for group, error in accuracy_by_group(replays.timings, replays.cycles(chip, replays.timings)).items():
            print(f"{label}: {group}: {error.median:.1%} at the median, {error.tail:.1%} at the 90th percentile")
    print(f"fused: {before.fused} -> {after.fused}; bank: {before.fused_bank} -> {after.fused_bank}")
    for name, value in after.costs.items():
        if value != before.costs[name]:
            print(f"{name}: {before.costs[name]:g} -> {value:g}")


if __name__ == "__main__":
    main()
