"""How long the emulator takes to build kernels of the ttnn wheel that use kernel_lib.

    python benchmarks/kernel_lib_compile.py [--tt-metal FOLDER]

Times are CPU seconds, the compiler's and the linker's included, and the best of three builds with nothing cached but
the precompiled header. Making that header, once for each installation, is timed apart.
"""

import argparse
import os
import tempfile

from wheel_kernels import CORES

from xbench.emu.model.chip import CHIPS
from xbench.emu.toolchain import build, tt_metal
from xbench.hardware.program import CircularBuffer, Compute, Kernel

# With their compile-time args.
KERNELS = {
    "data_movement/tilize/device/kernels/compute/tilize.cpp": (0, 1, 1, 4),
    "data_movement/untilize/device/kernels/compute/untilize.cpp": (1, 4, 0, 1),
    "eltwise/ternary/device/kernels/compute/ternary_addc_ops_fpu.cpp": (),
    "eltwise/unary_backward/device/kernels/compute/eltwise_bw_tanh.cpp": (),
    "normalization/rmsnorm_distributed/device/kernels/compute/rmsnorm_post_allgather.cpp": (4, 2, 1, 1, 1, 0),
}
CBS = [CircularBuffer(f"c{index}", index, 4, 2048, "bfloat16", CORES) for index in range(17)]


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tt-metal", default="pinned", metavar="FOLDER")
    tree = tt_metal.find(parser.parse_args().tt_metal)

    def seconds(path: str, attempt: int) -> float:
        source = tree.root / "ttnn/cpp/ttnn/operations" / path
        start = cpu_seconds()
        build(Kernel("k", source, str(attempt), Compute(), CORES, {}, KERNELS[path]), CHIPS["p150"].info(), CBS, tree)
        return cpu_seconds() - start

    with tempfile.TemporaryDirectory() as cache:
        os.environ["XBENCH_CACHE"] = cache
        print(f"{seconds(next(iter(KERNELS)), -1):5.2f} s  the first kernel, with an empty cache")
        for path in KERNELS:
            print(f"{min(seconds(path, attempt) for attempt in range(3)):5.2f} s  {path.rpartition('/')[2]}")


if __name__ == "__main__":
    main()
