"""The model against a card's timings of a hand-written streaming op, whole and with stages stubbed out.

The `stream` experiment makes the same calls as the first round of tt-metal's `clamp_square_practice`. Its stages are
taken away in two ways: by stubs in its kernels, as on the card, and by `prof=1` from the whole program.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from xbench.calibration.replay import Replays
from xbench.emu.model.chip import CHIPS

CHIP = CHIPS["p150"]
IN_A_PROFILE = {
    **{"write+compute": "reads free", "read+compute": "writes free", "read+write": "compute free"},
    **{"read": "reads alone", "write": "writes alone", "compute": "compute alone", "sync": "synchronisation only"},
}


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


def profiled_ns(tiles):
    with tempfile.TemporaryDirectory() as folder:
        words = ["+exp=stream", f"tiles={tiles}", "compute=clamped_square", "device=emu", "prof=1", "--format", "json"]
        done = subprocess.run([sys.executable, "-m", "xbench", *words], cwd=folder, capture_output=True, check=True)
        path = json.loads(Path(folder, "outputs", json.loads(done.stdout)[0]["xb_path_file"]).read_text())
    return {each["change"]: each["cycles"] * 1000 / path["clock_mhz"] for each in path["what_if"]}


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

    ablated = rows[rows.variant.isin(list(IN_A_PROFILE))]
    profile = profiled_ns(ablated.tiles.iloc[0])
    print("\n| With prof=1 | Card, ns | Model, ns | Error |\n|" + "---|" * 4)
    for row in ablated.itertuples():
        ns = profile[name := IN_A_PROFILE[row.variant]]
        print(f"| {name} | {row.kernel_ns:,.0f} | {ns:,.0f} | {ns / row.kernel_ns - 1:+.1%} |")


if __name__ == "__main__":
    main()
