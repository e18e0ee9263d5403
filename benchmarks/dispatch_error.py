"""The model of dispatch in emu/model/dispatch.py against the periods that Tenstorrent measured in traces.

The measurements are tt-metal's (Apache-2.0), from its folder tests/tt_metal/tt_metal/perf_microbenchmark/dispatch.
There, test_pgm_dispatch.cpp says what each case launches.
"""

import argparse
import json
import re
import sys
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from emulator_points import emulator, verdict
from scipy.optimize import least_squares

from xbench.devices.base import TimingRequest
from xbench.digests import digest_of
from xbench.emu.model import dispatch
from xbench.hardware.program import READER, WRITER, CircularBuffer, Compute, Kernel, Program, Semaphore
from xbench.hardware.tensors import Core

TARGET_MEDIAN, TARGET_TAIL = 0.07, 0.20
# Each file, the chip that stands for its card, and what the test takes for all cores.
CARDS = {
    "pgm_dispatch_blackhole_golden.json": ("p150", (13, 10)),
    "pgm_dispatch_golden.json": ("n300", (8, 7)),
}
CONFIGS = {"b": WRITER, "n": READER, "t": Compute()}
WAITING = """#include <cstdint>
#ifdef COMPILE_FOR_TRISC
#include "api/compute/common.h"
void kernel_main() {}
#else
#include "api/dataflow/dataflow_api.h"
void kernel_main() {
    if (const uint32_t cycles = get_common_arg_val<uint32_t>(0)) riscv_wait(cycles);
}
#endif
"""


class Case(NamedTuple):
    processors: str = "bnt"
    all_cores: bool = True
    args: int = 0
    common_args: int = 0
    cbs: int = 0
    cb_groups: int = 1
    semaphores: int = 0
    groups: int | None = 1  # None is one for each column but the last
    cycles: int | None = 0  # that the kernels wait. None takes them from the name, in place of the binaries' size
    followers: int = 0  # launches that do not wait, after each one that does


# In the files' order. Ethernet cores, sub-devices and the prefetcher's cache are not modelled, and are left out.
CASES = {
    "brisc_only_trace": Case("b", False),
    "ncrisc_only_trace": Case("n", False),
    "trisc_only_trace": Case("t", False),
    "brisc_trisc_only_trace": Case("bt", False),
    "all_processors_trace": Case(all_cores=False),
    "all_processors_all_cores_trace": Case(),
    "all_processors_all_cores_1cb": Case(cbs=1),
    "all_processors_all_cores_32cb": Case(cbs=32),
    "all_processors_all_cores_1cb_8g": Case(cbs=1, cb_groups=8),
    "all_processors_all_cores_32cb_8g": Case(cbs=32, cb_groups=8),
    "all_processors_all_cores_1cb_1sem": Case(cbs=1, semaphores=1),
    "all_processors_1_core_1_rta": Case(all_cores=False, args=1),
    "one_processor_all_cores_128_rta": Case("b", args=128),
    "one_processors_all_cores_1_rta": Case("b", args=1),
    **{f"all_processors_1_core_{n}_crta": Case(all_cores=False, common_args=n) for n in (1, 128)},
    **{f"all_processors_all_cores_{n}_rta": Case(args=n) for n in (1, 32, 128)},
    **{f"all_processors_all_cores_{n}_crta": Case(common_args=n) for n in (1, 32, 128)},
    "sems_1_core_1_processor_trace": Case("b", False, semaphores=4),
    "sems_all_cores_1_processor_trace": Case("b", semaphores=4),
    "maxed_config_params_trace": Case(args=128, cbs=32, semaphores=4),
    "kernel_groups_trace": Case(groups=8),
    **{f"kernel_groups_{n}_rta_trace": Case(groups=8, args=n) for n in (1, 128)},
    **{f"kernel_groups_{n}_cb_trace": Case(groups=8, cbs=n) for n in (1, 32)},
    **{f"{n}_kernel_all_cores_all_processors_32_cbs_trace": Case(cbs=32, cycles=n) for n in (10000, 5000)},
    "256_bytes_brisc_only_all_processors_trace": Case("b", cycles=None),
    **{f"kernel_groups_{n}_shadow": Case(groups=None, cycles=40000, followers=n) for n in (4, 5)},
}
# Every third case stays out of the fit, with all its sizes.
HELD_OUT = list(CASES)[1::3]


class Measured(NamedTuple):
    name: str
    is_held_out: bool
    period_us: float
    load: dispatch.Load
    kernels_us: list[float]


def split(grid, parts):
    """As the test does it: the columns that are left over, and then the last core of each further column."""
    cols, rows = grid
    wide = tuple(Core(x, y) for y in range(rows) for x in range(cols - parts + 1))
    return [wide, *((Core(x, rows - 1),) for x in range(cols - parts + 1, cols))]


def program_of(case, grid, source):
    kernels = tuple(
        Kernel(
            letter,
            source,
            digest_of(WAITING),
            CONFIGS[letter],
            cores,
            common_args=(0,) * case.common_args,
            runtime_args=dict.fromkeys(cores, (0,) * case.args),
        )
        for cores in split(grid, case.groups or grid[0] - 1)
        for letter in case.processors
    )
    cbs = (
        CircularBuffer(f"{n} {cores[0]}", n, 1, 16, "bfloat16", cores)
        for cores in split(grid, case.cb_groups)
        for n in range(case.cbs)
    )
    return Program(kernels, tuple(cbs), tuple(Semaphore(n, 0, split(grid, 1)[0]) for n in range(case.semaphores)))


def read(path, device, whole_grid, source):
    @cache
    def own_us(processors, all_cores, cycles):
        grid = (device.info.cols, device.info.rows) if all_cores else (1, 1)
        kernels = program_of(Case(processors), grid, source).kernels
        program = Program(tuple(replace(kernel, common_args=(cycles,)) for kernel in kernels))
        return device.time(program, None, TimingRequest(1, 0, False, Path())).samples_us[0]

    for entry in json.loads(path.read_text())["benchmarks"]:
        name, number = re.match(r"\w+/(\w+)/?(\d*)", entry["name"]).groups()
        if case := CASES.get(name):
            size, cycles = (256, int(number)) if case.cycles is None else (int(number), case.cycles)
            program = program_of(case, whole_grid if case.all_cores else (1, 1), source)
            load = dispatch.load_of(program, [[size] * (3 if kernel.name == "t" else 1) for kernel in program.kernels])
            own = [own_us(case.processors, case.all_cores, wait) for wait in (cycles, *[0] * case.followers)]
            yield Measured(f"{name}/{number}", name in HELD_OUT, entry["IterationTime"] * 1e6, load, own)


def errors(rows, costs, clock_mhz):
    periods = [
        dispatch.period_us([dispatch.dispatched(row.load, own, costs, clock_mhz) for own in row.kernels_us])
        for row in rows
    ]
    return np.array(periods) / [row.period_us for row in rows] - 1


def fit(rows, costs, clock_mhz):
    def misses(logarithms):
        return np.log1p(errors(rows, dict(zip(costs, np.exp(logarithms), strict=True)), clock_mhz))

    found = least_squares(misses, np.log(list(costs.values())), loss="soft_l1", f_scale=0.03, ftol=1e-4)
    return {name: float(f"{value:.3g}") for name, value in zip(costs, np.exp(found.x), strict=True)}


def report(label, rows, misses):
    """Says whether the held-out cases meet the target."""
    for is_held_out in (False, True):
        own = [(abs(miss), row.name) for row, miss in zip(rows, misses, strict=True) if row.is_held_out == is_held_out]
        median, tail = np.quantile([miss for miss, _ in own], [0.5, 0.9])
        text = (
            f"{label}, {len(own)} {'held out' if is_held_out else 'fitted'}: {median:.1%} at the median, "
            f"{tail:.1%} at the 90th percentile, {max(own)[0]:.0%} at worst ({max(own)[1]})"
        )
        if not is_held_out:
            print(text)
    return verdict(text, median <= TARGET_MEDIAN and tail <= TARGET_TAIL)


def write(columns):
    """Puts the fitted costs in place of those in the model's source."""
    source = Path(dispatch.__file__)
    text = source.read_text()
    for name in dispatch.COSTS:
        values = ", ".join(f"{costs[name]:g}" for costs in columns)
        text = re.sub(rf'(?m)^(    "{name}": )\(.*?\)', rf"\1({values})", text)
    source.write_text(text)
    print(f"The costs are written to {source}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"with {' and '.join(CARDS)}")
    parser.add_argument("--fit", action="store_true", help="fit the costs, and write them into the model's source")
    parser.add_argument("--each", action="store_true", help="print every case")
    options = parser.parse_args()
    if lacking := [file for file in CARDS if not (options.folder / file).is_file()]:
        parser.error(f"{options.folder} has no {lacking[0]}")
    columns, met = [], []
    with tempfile.TemporaryDirectory() as scratch:
        (source := Path(scratch, "waiting.cpp")).write_text(WAITING)
        for file, (chip, grid) in CARDS.items():
            device = emulator(chip=chip)
            rows = list(read(options.folder / file, device, grid, source))
            costs, clock_mhz = dispatch.costs_of(device.info.arch), device.info.clock_mhz
            if options.fit:
                columns.append(costs := fit([row for row in rows if not row.is_held_out], costs, clock_mhz))
            misses = errors(rows, costs, clock_mhz)
            for row, miss in zip(rows, misses, strict=True) if options.each else ():
                print(f"{row.name:58} {row.period_us:7.2f} us {miss:+6.1%}{'  held out' * row.is_held_out}")
            met.append(report(device.info.arch.label, rows, misses))
    if options.fit:
        write(columns)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
