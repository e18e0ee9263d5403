"""The emulator's own speed: its interpreter, a trivial launch, the cost of its checks, and growth with transfers.

All figures are the least CPU time of several runs, with the kernels already built.
"""

import argparse
import hashlib
import multiprocessing
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from emulator_points import ROOT, Prepared, cpu_seconds, emulator, verdict

from xbench.hardware.program import READER, CircularBuffer, Kernel, Program, Semaphore
from xbench.hardware.tensors import Core, TensorSpec

TARGET_MIPS = 200
TARGET_LAUNCH_MS = 0.3
TARGET_CHECK_RATIO = 1.5
TARGET_SCATTER_SECONDS, TARGET_SCATTER_MIB = 3, 150
# Ten times the transfers may cost this much more than ten times, for caches and noise.
LINEAR_SLACK = 1.3

LOOPS = {
    "hashing in registers": """
        uint32_t hash = 1;
        for (uint32_t i = 0; i < 10'000'000; ++i) hash = (hash ^ hash >> 15 ^ i) * 0x2C1B3C6D;
        words[0] = hash;""",
    "sorting in L1": """
        for (uint32_t i = 0, x = 1; i < 200'000; ++i) words[i] = x = x * 1664525 + 1013904223;
        std::make_heap(words, words + 200'000);
        std::sort_heap(words, words + 200'000);""",
    "loads and stores beside a read in flight": """
        noc_async_read(get_noc_addr(2, 2, base), base + 800'000, 16384);
        for (uint32_t pass = 0; pass < 50; ++pass)
            for (uint32_t i = 1; i < 200'000; ++i) words[i] += words[i - 1] ^ pass;
        noc_async_read_barrier();""",
}
# Every core sends TRANSFERS different 64-byte pieces to the one opposite, with one barrier at the end.
SCATTER = """
    const uint32_t x = get_absolute_logical_x(), y = get_absolute_logical_y();
    const uint64_t peer = get_noc_addr(11 - x < 7 ? 12 - x : 14 - x, 11 - y, base + 409'600);
    for (uint32_t i = 0; i < TRANSFERS; ++i) noc_async_write(base + i % 6400 * 64, peer + i % 6400 * 64, 64);
    noc_async_write_barrier();"""
CHECKED_POINTS = {
    "bcast2 with its self-check": ("checked", ROOT, "+exp=bcast2"),
    "bcast2 without it": ("timed", ROOT, "+exp=bcast2"),
    "bres v1": ("timed", ROOT, "+exp=bres", "reader=v1"),
    "bres v2": ("timed", ROOT, "+exp=bres", "reader=v2"),
    "copy, 64-byte pages": ("timed", ROOT / "example", "+exp=copy", "pages=20000", "page_bytes=64"),
    "copy, 16 KiB pages": ("timed", ROOT / "example", "+exp=copy", "pages=2000", "page_bytes=16384"),
}

# The least work for the network, and the most for the checks.
CHECKED_LOOPS = {
    "16 KiB copies within L1": """
        for (uint32_t i = 0; i < 10'000; ++i) {
            noc_async_read(get_noc_addr(1, 2, base + i % 8 * 16384), base + 409'600 + i % 8 * 16384, 16384);
            noc_async_read_barrier();
        }""",
    "storing and sending word by word": """
        for (uint32_t i = 0; i < 40'000; ++i) {
            words[i] = i;
            noc_async_write(base + 4 * i, get_noc_addr(2, 2, base + 4 * i), 4);
        }
        noc_async_write_barrier();""",
}


def program(scratch, body, cols=1, rows=1, cb_bytes=819_200, semaphores=0):
    text = f"""#include <algorithm>
        #include "api/dataflow/dataflow_api.h"
        void kernel_main() {{
            [[maybe_unused]] const uint32_t base = get_write_ptr(0);
            [[maybe_unused]] uint32_t* words = reinterpret_cast<uint32_t*>(base);
            {body}
        }}"""
    digest = hashlib.sha256(text.encode()).hexdigest()
    source = scratch / f"{digest[:8]}.cpp"
    source.write_text(text)
    cores = tuple(Core(x, y) for y in range(rows) for x in range(cols))
    kernel = Kernel("kernel", source, digest, READER, cores)
    cb = CircularBuffer("words", 0, 1, cb_bytes, "uint32", cores)
    return Program((kernel,), (cb,), tuple(Semaphore(number, 0, cores) for number in range(semaphores)))


def least_seconds(action, tries=3):
    action()
    return min(cpu_seconds(action) for _ in range(tries))


def interpreter(scratch):
    device, met = emulator(), True
    for name, body in LOOPS.items():
        loop = program(scratch, body)
        seconds = least_seconds(partial(device.launch, loop))
        mips = device.instructions / seconds / 1e6
        met &= verdict(
            f"{name}, checks on: {mips:,.0f} million instructions/s (target {TARGET_MIPS})", mips >= TARGET_MIPS
        )
    return met


def trivial_launch(scratch):
    device, trivial, count = emulator(), program(scratch, "", cb_bytes=2048), 500

    def launches():
        for _ in range(count):
            device.allocate([TensorSpec("out", (1, 8), "uint32")])
            device.launch(trivial)

    ms = least_seconds(launches) / count * 1e3
    return verdict(
        f"allocating and launching on one core: {ms:.3f} ms (target {TARGET_LAUNCH_MS})", ms < TARGET_LAUNCH_MS
    )


def checks(scratch):
    devices = emulator(), emulator(unchecked="all")
    met = True
    for name, (build, workspace, *words) in CHECKED_POINTS.items():
        points = [Prepared(device, scratch, *words, workspace=workspace) for device in devices]
        met &= check_ratio(name, [partial(point.emulated_seconds, getattr(point, build), 1) for point in points])
    for name, body in CHECKED_LOOPS.items():
        launches = [partial(device.launch, program(scratch, body)) for device in devices]
        met &= check_ratio(name, [partial(least_seconds, launch, 1) for launch in launches])
    return met


def check_ratio(name, measures):
    """The checked and the unchecked run take turns."""
    on, off = map(min, zip(*([measure() for measure in measures] for _ in range(4)), strict=True))
    line = f"{name}: {on * 1e3:.1f} ms checked, {off * 1e3:.1f} unchecked, {on / off:.2f}x"
    return verdict(f"{line} (target {TARGET_CHECK_RATIO})", on / off <= TARGET_CHECK_RATIO)


def scatter_cost(scratch, transfers):
    """Seconds, and how many MiB the launch adds to the process's peak."""
    device = emulator()
    device.launch(program(scratch, SCATTER.replace("TRANSFERS", "1"), 12, 10))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    scatter = program(scratch, SCATTER.replace("TRANSFERS", str(transfers)), 12, 10)
    seconds = least_seconds(lambda: device.launch(scatter), tries=3)
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def growth(scratch):
    costs = []
    for transfers in (500, 5000):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            costs.append(fresh.submit(scatter_cost, scratch, transfers).result())
        print(f"{120 * transfers:,} transfers on 120 cores: {costs[-1][0]:.3f} s, {costs[-1][1]:.1f} MiB more memory")
    (few_s, few_mib), (many_s, many_mib) = costs
    times, memory = many_s / few_s, many_mib / max(few_mib, 1)
    line = f"ten times the transfers: {times:.1f}x the time, {memory:.1f}x the memory (target {10 * LINEAR_SLACK:g})"
    return all(
        [
            verdict(line, max(times, memory) <= 10 * LINEAR_SLACK),
            verdict(f"the larger in {TARGET_SCATTER_SECONDS} s", many_s <= TARGET_SCATTER_SECONDS),
            verdict(f"the larger in {TARGET_SCATTER_MIB} MiB", many_mib <= TARGET_SCATTER_MIB),
        ]
    )


def main():
    parts = {part.__name__: part for part in (growth, interpreter, trivial_launch, checks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, help="run one part")
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as scratch:
        results = [part(Path(scratch)) for name, part in parts.items() if only in (None, name)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
