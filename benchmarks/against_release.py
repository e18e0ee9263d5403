"""Whole commands beside an earlier release: a sweep's time, a large matmul's, and the memory of large tensors.

python benchmarks/against_release.py PATH_OF_THAT_RELEASES_XBENCH
"""

import shutil
import sys
import tempfile
from pathlib import Path

from trivial import XBENCH, cost_of

RUNS = 3
ROOT = Path(__file__).resolve().parents[1]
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


def best(program, words, folder):
    """The first run fills the kernel cache."""
    command = [*program, *words, "device=emu"]
    cache = str(folder / "cache")
    return min((cost_of(command, folder, XBENCH_CACHE=cache) for _ in range(RUNS + 1)), key=lambda cost: cost.seconds)


with tempfile.TemporaryDirectory() as name:
    folders = [Path(name, side) for side in ("release", "now")]
    for folder in folders:
        for file, text in (("conf/exp/large.yaml", LARGE), ("kernels/copy.cpp", COPY)):
            (folder / file).parent.mkdir(parents=True)
            (folder / file).write_text(text)
        shutil.copy(ROOT / "conf/exp/matmul.yaml", folder / "conf/exp")
        shutil.copytree(ROOT / "kernels/matmul", folder / "kernels/matmul")
    for label, words in (("40 bcast2 points", SWEEP), ("matmul", MATMUL), ("two 64 MiB tensors", ["+exp=large"])):
        then, now = (best(*pair) for pair in zip((sys.argv[1:], XBENCH), (words, words), folders, strict=True))
        print(
            f"{label}: {then.seconds:.2f} s then, {now.seconds:.2f} s now; "
            f"largest process {then.peak_mb:.0f} MB then, {now.peak_mb:.0f} MB now"
        )
