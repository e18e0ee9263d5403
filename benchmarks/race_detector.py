"""What the race detector costs: CPU time with its checks on and off, and the heap that it holds as a launch ends."""

import argparse
import ctypes
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from emulator_points import Prepared, cpu_seconds, emulator, verdict
from emulator_speed import program

TARGET_RATIO = 1.5
# A launch ten times as long, over the same bytes, may hold this much more.
TARGET_GROWTH = 1.5
MATMUL = ("+exp=matmul", "m=1280", "n=2816", "max_cols=11", "sub_m=2", "sub_n=4")
POINTS = {
    "bcast2, 14 KiB shards": ("checked", "+exp=bcast2", "sb=14336"),
    "bcast2, 140 KiB shards": ("checked", "+exp=bcast2", "sb=143360"),
    "bcast2 with no self-check, 14 KiB shards": ("timed", "+exp=bcast2", "sb=14336"),
    "bcast2 with no self-check, 140 KiB shards": ("timed", "+exp=bcast2", "sb=143360"),
    "matmul, 1280x256x2816": ("checked", *MATMUL, "k=256"),
    "matmul, 1280x2560x2816": ("checked", *MATMUL, "k=2560"),
}
# In each turn every core sends a page to the next one in its row, and is told when that has been used.
RING = """
    const uint32_t x = get_absolute_logical_x(), y = get_absolute_logical_y() + 2;
    const auto on = [&](uint32_t column, uint32_t address) {
        return get_noc_addr(column % 12 + (column % 12 < 7 ? 1 : 3), y, address);
    };
    const auto count = [](uint32_t id) { return reinterpret_cast<volatile uint32_t*>(get_semaphore(id)); };
    for (uint32_t turn = 0; turn < TURNS; ++turn) {
        for (uint32_t word = 0; word < 64; ++word) words[word] = turn + (turn ? words[64 + word] : 0);
        if (turn) noc_semaphore_inc(on(x + 11, get_semaphore(1)), 1);
        noc_semaphore_wait_min(count(1), turn);
        noc_async_write(base, on(x + 1, base + 256), 256);
        noc_semaphore_inc(on(x + 1, get_semaphore(0)), 1);
        noc_async_writes_flushed();
        noc_semaphore_wait_min(count(0), turn + 1);
    }
    noc_async_full_barrier();"""


class Mallinfo(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in ["a", "b", "c", "d", "mapped", "f", "g", "used", "i", "j"]]


def heap_mib():
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Mallinfo
    now = mallinfo()
    return (now.used + now.mapped) / 2**20


def held_mib(device, launch):
    """What the core's Run, and so its detector, holds as the launch ends."""
    runs, execute = [], device._execute
    with patch.object(device, "_execute", lambda *args, **options: runs.append(execute(*args, **options)) or runs[-1]):
        launch()
    held = heap_mib()
    runs.clear()
    return held - heap_mib()


def compare(name, prepare, tries):
    """`prepare(device)` gives a call that launches."""
    devices = emulator(), emulator(unchecked="all")
    launches = [prepare(device) for device in devices]
    held = held_mib(devices[0], launches[0])  # this builds the kernels too
    on, off = map(min, zip(*([cpu_seconds(launch) for launch in launches] for _ in range(tries)), strict=True))
    print(
        f"{name}: {on * 1e3:,.1f} ms checked, {off * 1e3:,.1f} unchecked, {on / off:.2f}x; {held:.1f} MiB", flush=True
    )
    return on / off, held


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the cases whose names hold this")
    only = parser.parse_args().only
    met = True
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)

        def point(build, words, device):
            prepared = Prepared(device, scratch, *words)
            return partial(device.launch, getattr(prepared, build))

        def ring(turns, device):
            return partial(
                device.launch, program(scratch, RING.replace("TURNS", str(turns)), 12, 10, 512, semaphores=2)
            )

        if only in "ring":
            short, long = (compare(f"ring, {n:,} turns", partial(ring, n), 2)[1] for n in (400, 4000))
            met &= verdict(f"ten times the length: {long / short:.2f}x the memory", long / short <= TARGET_GROWTH)
        for name, (build, *words) in POINTS.items():
            if only in name:
                ratio, _ = compare(name, partial(point, build, words), 2 if "matmul" in name else 7)
                met &= verdict(f"  at most {TARGET_RATIO}x", ratio <= TARGET_RATIO)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
