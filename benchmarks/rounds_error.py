"""The model against a card's timings of a hand-written streaming op, whole and with stages stubbed out.

The `stream` experiment makes the same calls as the first round of tt-metal's `clamp_square_practice`.
"""

import argparse
import math

import pandas as pd

from xbench.calibration.replay import Replays
from xbench.emu.model.chip import CHIPS

CHIP = CHIPS["p150"]


def load(path):
    rows = pd.read_csv(path).query("op == 'clamp_square' and (table == 'round 1 ablation' or table == 'round 1')")
    rows = rows[rows.variant != "after"]
    stages = rows.variant.replace(["full", "before"], "read+compute+write")
    return rows.assign(
        tiles=[math.prod(map(int, shape.split("x"))) // 1024 for shape in rows["shape"]],
        reads=stages.str.contains("read"),
        writes=stages.str.contains("write"),
        compute=["clamped_square" if "compute" in each else "none" for each in stages],
        cycles=rows.kernel_ns * CHIP.arch.clock_mhz / 1000,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", help="rounds.csv")
    rows = load(parser.parse_args().csv)
    rows["modelled_ns"] = Replays(CHIP, rows, "stream").cycles(CHIP, rows) * 1000 / CHIP.arch.clock_mhz
    rows["error"] = rows.modelled_ns / rows.kernel_ns - 1
    print("| Tiles | Stages | Card, ns | Model, ns | Error |\n|" + "---|" * 5)
    for row in rows.itertuples():
        print(f"| {row.tiles} | {row.variant} | {row.kernel_ns:,.0f} | {row.modelled_ns:,.0f} | {row.error:+.1%} |")
    print(f"The median error is {rows.error.abs().median():.1%}.")


if __name__ == "__main__":
    main()
