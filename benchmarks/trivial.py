"""A workspace whose one kernel does next to nothing, so that a point costs only what xbench spends on it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

KERNEL = """\
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const auto out = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0), 64);
    auto* words = reinterpret_cast<volatile uint32_t*>(get_write_ptr(0));
    for (uint32_t i = 0; i < 16; ++i) words[i] = get_arg_val<uint32_t>(0);
    noc_async_write(get_write_ptr(0), out.get_noc_addr(0), 64);
    noc_async_write_barrier();
}
"""
EXPERIMENT = """\
n: 0
grid: [1, 1]
tensors:
  out: {shape: [1, 16], dtype: uint32}
cbs:
  page: {index: 0, pages: 1, page_bytes: 64, dtype: uint32}
kernels:
  fill:
    source: fill.cpp
    config: writer
    compile_args: [=out.accessor]
    common_args: [=out.address]
    runtime_args: [=n]
checks:
  filled: {actual: =out.data, expect: =n}
"""
XBENCH = (sys.executable, "-m", "xbench")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float  # of the largest process among the command and its children
    cpu_seconds: float  # of them all


def make_workspace(folder: Path) -> None:
    for name, text in (("kernels/fill.cpp", KERNEL), ("conf/exp/trivial.yaml", EXPERIMENT)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def sweep(points: int, *more: str) -> list[str]:
    return [*XBENCH, "+exp=trivial", "device=emu", "-m", f"n=range({points})", *more]


def cost_of(command: list[str], folder: Path, **env: str) -> Cost:
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, env=os.environ | env, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)
