"""The interpreter's cycles against a Blackhole's, for mixes of RISC-V instructions.

The measurements are mesham/tt-sim's (BSD-3-Clause): a CSV with the columns zone and cycles.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd
from emulator_points import emulator, verdict
from emulator_speed import program

from xbench.devices.base import TimingRequest

TARGET_MEDIAN, TARGET_WORST = 0.07, 0.20
# By zone: the instructions of a loop's body, how often it holds them, and its turns.
# t4 is 3, and t5 points at itself in L1.
MIXES = {
    "alu_dep": ("addi t0, t0, 1", 64, 94),
    "alu_ind": ("; ".join(f"addi t{n}, t{n}, 1" for n in range(4)), 16, 94),
    "mul_dep": ("mul t0, t0, t4", 64, 47),
    "mul_ind": ("; ".join(f"mul t{n}, t{n}, t4" for n in range(4)), 16, 94),
    "div_small": ("divu t0, a6, t4", 16, 31),
    "div_large": ("divu t0, a7, t4", 16, 13),
    "load_dep": ("lw t5, 0(t5)", 64, 12),
    "load_ind": ("; ".join(f"lw t{n % 4}, {16 * n}(t5)" for n in range(8)), 8, 54),
    "store_spread": ("; ".join(f"sw t0, {16 * n}(t5)" for n in range(4)), 16, 19),
    "branch_nt": ("xori t0, t0, 1; bne t4, t4, 1f; 1:", 64, 47),
    "branch_t": ("xori t0, t0, 1; beq t4, t4, 1f; 1:", 64, 47),
}
LOOP = """asm volatile("mv t5, %0; sw t5, 0(t5); li t4, 3; li a6, 0xFFF; li a7, 0x12345678; li t6, {turns};"
    "2: .rept {copies}; {mix}; .endr; addi t6, t6, -1; bnez t6, 2b"
    :: "r"(base) : "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a6", "a7", "memory");"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv")
    measured = pd.read_csv(parser.parse_args().csv).groupby("zone").cycles.median()
    measured -= measured["marker_null"]
    device, errors = emulator(), []
    with tempfile.TemporaryDirectory() as folder:

        def cycles(body):
            timing = device.time(program(Path(folder), body), None, TimingRequest(1, 0, False, Path()))
            return round(timing.samples_us[0] * device.info.clock_mhz)

        empty = cycles(LOOP.format(turns=1, copies=0, mix=""))
        for zone, (mix, copies, turns) in MIXES.items():
            card = measured[zone]
            modelled = cycles(LOOP.format(turns=turns, copies=copies, mix=mix)) - empty
            errors.append(abs(modelled / card - 1))
            print(f"{zone:13} card {card:5.0f}  modelled {modelled:5}  {modelled / card - 1:+.1%}")
    median, worst = pd.Series(errors).agg(["median", "max"])
    return (
        0
        if verdict(f"median {median:.1%}, worst {worst:.1%}", median <= TARGET_MEDIAN and worst <= TARGET_WORST)
        else 1
    )


if __name__ == "__main__":
    sys.exit(main())
