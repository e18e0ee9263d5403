"""How long the emulator takes to build the kernels of example/kernels/add_relu.

    python benchmarks/build_time.py

Times are CPU seconds, the compiler's and the linker's included. The cache starts empty, so a kernel's first build also
precompiles its headers. The later figure is the median of five more builds.
"""

import os
import statistics
import tempfile
from pathlib import Path

from xbench.emu.model.chip import CHIPS
from xbench.emu.toolchain import build, tt_metal
from xbench.hardware.program import READER, CircularBuffer, Compute, DataMovement, Kernel
from xbench.hardware.tensors import Core

FOLDER = Path(__file__).resolve().parents[1] / "example/kernels/add_relu"
CORES = (Core(0, 0),)
CBS = [CircularBuffer(f"c{index}", index, 2, 2048, "bfloat16", CORES) for index in (0, 1, 16)]
IN_DRAM = (2, 2048)  # a tensor's accessor words


def seconds(name: str, config: DataMovement | Compute, attempt: int) -> float:
    kernel = Kernel(name, FOLDER / name, str(attempt), config, CORES, compile_args=IN_DRAM * 2)
    start = sum(os.times()[:4])
    build(kernel, CHIPS["p150"].info(), CBS, tt_metal.find("pinned"))
    return sum(os.times()[:4]) - start


def main() -> None:
    kernels: dict[str, DataMovement | Compute] = {"reader.cpp": READER, "add_relu.cpp": Compute()}
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XBENCH_CACHE"] = cache
        for name, config in kernels.items():
            first, *later = (seconds(name, config, attempt) for attempt in range(6))
            print(f"{name}: first {first:.2f} s, later {statistics.median(later):.2f} s")


if __name__ == "__main__":
    main()
