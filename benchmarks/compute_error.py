"""The compute model's error against a Blackhole's timings. With --fit, it also searches for better constants.

    python benchmarks/compute_error.py SILICON_FOLDER [--fit] [--verbose] [--rivals CSV]

The folder holds programs.csv and matmul_tiles.csv. Every third program is held out of the fit.
"""

import argparse
import csv
import dataclasses
import itertools
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import rivals

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.emu.compute import timed
from xbench.emu.device import Emulator
from xbench.emu.model.chip import CHIPS
from xbench.emu.model.compute import FITTED

CHIP = CHIPS["p150"]
CLOCK_GHZ = CHIP.arch.clock_mhz / 1000
LEAST_GAIN = 0.0001  # in the mean error, so that a constant stays put if the data say nothing of it


class Row(NamedTuple):
    family: str
    setting: str  # rows that share it are variants of one piece of work
    variant: str
    program: timed.Timed
    repeats: int  # 0 for the time of one more repeat
    cycles: float
    held_out: bool = False

    def modelled(self, device: Emulator) -> float:
        return self.program.cycles(device, self.repeats) if self.repeats else self.program.cycles_each(device)


def program_of(example: str, params: str, variant: str) -> timed.Timed:
    sizes, choice = ([int(word) for word in re.findall(r"\d+", text)] for text in (params, variant))
    match example:
        case "matmul_output_subblock":
            return timed.subblocks(sizes[0], *choice)
        case "reduce_block":
            return timed.reduction(params.split()[0], *sizes[:2])
        case "eltwise_l1_vs_dest_accumulate":
            return timed.running_sum(variant, sizes[0])
        case "compute_block_size":
            return timed.five_phases(*sizes[:3], *choice)
        case "handshake_elision":
            return timed.tilize(*sizes[1:3], variant == "handshake")
    sys.exit(f"there is no kernel here for the example '{example}'")


def read_rows(folder: Path) -> Iterator[Row]:
    with (folder / "programs.csv").open() as file:
        lines = list(csv.DictReader(file))
    for family, group in itertools.groupby(lines, lambda line: line["example"]):
        for number, line in enumerate(group):
            repeats = int(line["kernel_iters"])
            cycles = float(line["device_kernel_ns"]) * CLOCK_GHZ * (repeats if line["ns_is_per"] == "iteration" else 1)
            program, setting = program_of(family, line["params"], line["variant"]), f"{line['params']} x{repeats}"
            yield Row(family, setting, line["variant"], program, repeats, cycles, held_out=number % 3 == 2)
    with (folder / "matmul_tiles.csv").open() as file:
        lines = [line for line in csv.DictReader(file) if int(line["calls"]) > 64]
    for fidelity in dict.fromkeys(line["fidelity"] for line in lines):
        points = [(int(line["calls"]), int(line["cycles"])) for line in lines if line["fidelity"] == fidelity]
        slope = np.polyfit(*zip(*points, strict=True), 1)[0]
        yield Row("matmul_tiles", "", fidelity, timed.matmul_tiles(fidelity), 0, slope, held_out=fidelity == "HiFi4")


def errors(rows: Sequence[Row], constants: Mapping[str, float]) -> np.ndarray:
    """As shares of the card's times."""
    chip = dataclasses.replace(CHIP, calibrated={f"compute_{name}": value for name, value in constants.items()})
    device = Emulator(chip, chip.info())
    return np.array([row.modelled(device) / row.cycles - 1 for row in rows])


def fit(rows: Sequence[Row]) -> dict[str, float]:
    """Moves one constant at a time, by whole cycles. Times are too far from linear in them for slopes to help."""
    families = [row.family for row in rows]
    weights = np.array([1 / families.count(family) for family in families]) / len(set(families))

    def loss(constants: Mapping[str, float]) -> float:
        return float(weights @ abs(errors(rows, constants)))

    best, least, before = dict(FITTED), loss(FITTED), None
    while best != before:
        before = best
        for name, direction in itertools.product(FITTED, (1, -1)):
            while (value := best[name] + direction * max(1, best[name] // 8)) >= 0:
                if (found := loss(best | {name: value})) > least - LEAST_GAIN:
                    break
                best, least = best | {name: value}, found
    return best


def report(rows: Sequence[Row], found: np.ndarray, verbose: bool) -> None:
    print(f"{'family':32}{'rows':>14}{'median':>8}{'worst':>8}")
    for family, held_out in itertools.product([*dict.fromkeys(row.family for row in rows), "all"], (False, True)):
        sizes = np.abs(found[[family in (row.family, "all") and row.held_out == held_out for row in rows]])
        kind = "held out" if held_out else "fitted"
        print(f"{family:32}{len(sizes):>5} {kind:8}{np.median(sizes):>8.1%}{sizes.max():>8.1%}")
    for row, error in zip(rows, found, strict=True) if verbose else ():
        print(f"{error:+7.1%} {'*' if row.held_out else ' '} {row.family} {row.setting} {row.variant}")


def as_rivals(rows: Sequence[Row], found: np.ndarray) -> Iterator[rivals.Timing]:
    for row, error in zip(rows, found, strict=True):
        times = row.cycles * (1 + error), row.cycles
        yield rivals.Timing(rivals.COMPUTE, CHIP.arch.name, row.family, row.setting, *times, row.held_out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("silicon", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="print each row's error")
    rivals.add_argument(parser)
    options = parser.parse_args()
    rows = list(read_rows(options.silicon))
    constants = fit([row for row in rows if not row.held_out]) if options.fit else FITTED
    if options.fit:
        print(constants)
    found = errors(rows, constants)
    report(rows, found, options.verbose)
    if options.rivals:
        rivals.save(options.rivals, as_rivals(rows, found))


if __name__ == "__main__":
    main()
