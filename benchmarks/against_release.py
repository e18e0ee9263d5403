"""Whole commands beside an earlier release: the demo's time, a sweep's, a large matmul's, and large tensors' memory.

python benchmarks/against_release.py PATH_OF_THAT_RELEASES_XBENCH
"""

import shutil
import sys
import tempfile
from pathlib import Path

from emulator_points import verdict
from trivial import XBENCH, cost_of

RUNS = 3
ROOT = Path(__file__).resolve().parents[1]
DEMO = ["+exp=bcast2", "-m", "sb=16384,49152"]
SWEEP = ["+exp=bcast2", "-m", "sb=range(1024,41984,1024)"]
MATMUL = ["+exp=matmul", "m=1280", "k=2816", "n=2816", "max_cols=11", "sub_m=2", "sub_n=4"]
LARGE = """\
grid: [8, 8]
tensors:
  src: {shape: [8192, 2048], dtype: float32, init: random}
  dst: {shape: [8192, 2048], dtype: float32}
cbs:
  row: {index: 0, pages: 1, page_bytes: 8192, dtype: float32}
kernels:
  copy: {source: copy.cpp, config: reader, runtime_args: [=src.address, =dst.address, =core.index * 128]}
checks:
  close: {actual: =dst.data, expect: =src.initial, rtol: 0.01, pcc: 0.999}
"""
COPY = """\
#include "api/dataflow/dataflow_api.h"
void kernel_main() {
    const InterleavedAddrGen<true> src{get_arg_val<uint32_t>(0), 8192}, dst{get_arg_val<uint32_t>(1), 8192};
    for (uint32_t row = get_arg_val<uint32_t>(2), end = row + 128; row < end; ++row) {
        noc_async_read(src.get_noc_addr(row), get_write_ptr(0), 8192);
        noc_async_read_barrier();
        noc_async_write(get_write_ptr(0), dst.get_noc_addr(row), 8192);
        noc_async_write_barrier();
    }
}
"""


# With how many times as fast as the release each should be.
WORK = (
    ("the demo", DEMO, 1),
    ("40 bcast2 points", SWEEP, 1),
    ("matmul", MATMUL, 1.5),
    ("two 64 MiB tensors", ["+exp=large"], 1),
)


def quickest(words, folders):
    """Of the release and of this xbench, which take turns. The first run of each fills its kernel cache."""
    sides = list(zip((sys.argv[1:], XBENCH), folders, strict=True))
    turns = [
        [cost_of([*program, *words, "device=emu"], at, XBENCH_CACHE=str(at / "cache")) for program, at in sides]
        for _ in range(RUNS + 1)
    ]
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*turns, strict=True)]


with tempfile.TemporaryDirectory() as name:
    folders = [Path(name, side) for side in ("release", "now")]
    for folder in folders:
        for file, text in (("conf/exp/large.yaml", LARGE), ("kernels/copy.cpp", COPY)):
            (folder / file).parent.mkdir(parents=True)
            (folder / file).write_text(text)
        shutil.copy(ROOT / "conf/exp/matmul.yaml", folder / "conf/exp")
        shutil.copytree(ROOT / "kernels/matmul", folder / "kernels/matmul")
    met = True
    for label, words, target in WORK:
        then, now = quickest(words, folders)
        ratio = then.seconds / now.seconds
        line = f"{label}: {then.seconds:.2f} s and {then.peak_mb:.0f} MB then, "
        line += f"{now.seconds:.2f} s and {now.peak_mb:.0f} MB now, {ratio:.2f}x (target {target})"
        met &= verdict(line, ratio >= target)
sys.exit(0 if met else 1)
