"""Runs the kernels in kernels/, which check themselves. harness.h is the other half."""

import hashlib
from pathlib import Path

import numpy as np

from xbench.hardware.program import CircularBuffer, Kernel, Program, Semaphore
from xbench.hardware.tensors import Core, Sharding, TensorSpec

KERNELS = Path(__file__).with_name("kernels")
CORES = tuple(Core(x, 0) for x in range(3))
WORDS = 64
PAGE = 4 * WORDS
PASSED = 1

_SHARDS = Sharding("block", (4, WORDS), tuple(Core(x, y) for y in range(2) for x in range(3)))
INPUTS = (
    TensorSpec("dram", (20, WORDS), "uint32"),
    TensorSpec("l1", (150, WORDS), "uint32", memory="l1"),
    TensorSpec("sharded", (6, 3 * WORDS), "uint32", memory="l1", sharding=_SHARDS),
)
REPORT = TensorSpec("report", (len(CORES), WORDS), "uint32")


def prepare(device, name, config):
    """Uploads the inputs, and gives the memory and the program."""
    memory = device.allocate([*INPUTS, REPORT])
    for spec in INPUTS:
        values = 1000 * np.arange(spec.pages)[:, None] + np.arange(WORDS)
        memory.write(spec.name, values.astype(np.uint32).reshape(spec.shape))
    memory.write("report", np.zeros(REPORT.shape, np.uint32))
    placements = [memory.placements[spec.name] for spec in (*INPUTS, REPORT)]
    addresses = tuple(placement.address for placement in placements)
    source = KERNELS / f"{name}.cpp"
    kernel = Kernel(
        name,
        source,
        hashlib.sha256(source.read_bytes() + (KERNELS / "harness.h").read_bytes()).hexdigest(),
        config,
        CORES,
        defines={"SUM_DEFINE": "(2 + 3)"},
        compile_args=tuple(word for placement in placements for word in placement.accessor),
        named_args={"answer": 42, "large": 2**32 - 1},
        common_args=(*addresses, device.info.noc_y[0], *device.info.noc_x[: len(CORES)]),
        runtime_args={core: (core.x, 2**32 - 7, 0x3FC00000, *addresses) for core in CORES},
    )
    cbs = (
        CircularBuffer("scratch", 0, 32, PAGE, "uint32", CORES),
        CircularBuffer("report", 1, 1, PAGE, "uint32", CORES),
        CircularBuffer("fifo", 2, 4, PAGE, "uint32", CORES),
        CircularBuffer("tile", 3, 1, 1088, "bfloat8_b", CORES),
    )
    semaphores = tuple(Semaphore(id, initial, CORES) for id, initial in enumerate([0, 0, 0, 0, 0, 100]))
    return memory, Program((kernel,), cbs, semaphores)


def unmet_expectations(device, name, config):
    """The kernel's expect() lines that failed on a core, or ran on none."""
    memory, program = prepare(device, name, config)
    device.launch(program)
    outcomes = np.bitwise_or.reduce(memory.read("report")).view(np.uint8)
    lines = enumerate(program.kernels[0].source.read_text().splitlines(), 1)
    expectations = {number: line.strip() for number, line in lines if "expect(" in line}
    assert expectations
    return {number: line for number, line in expectations.items() if outcomes[number] != PASSED}
