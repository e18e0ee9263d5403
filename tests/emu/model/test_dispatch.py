"""The mechanisms of dispatch in a trace."""

from pathlib import Path

import pytest

from xbench.devices.base import Dispatched
from xbench.emu.model.dispatch import QUEUED_LAUNCHES, costs_of, dispatched, load_of, period_us
from xbench.hardware.arch import ARCHS
from xbench.hardware.program import READER, RING_BYTES, WRITER, CircularBuffer, Compute, Kernel, Program, Semaphore
from xbench.hardware.tensors import Core

GRID = tuple(Core(x, y) for y in range(4) for x in range(8))


def launch(kernels, ring_bytes=1000):
    return Dispatched(kernels, gap=1, send=5, send_binaries=2, ring_bytes=ring_bytes)


def kernel(config=READER, cores=GRID, **fields):
    return Kernel("kernel", Path("kernel.cpp"), "", config, cores, **fields)


@pytest.mark.parametrize(("kernels", "period"), [(0.5, 5), (4, 5), (10, 11)])
def test_a_period_is_the_longer_of_sending_and_running(kernels, period):
    assert period_us([launch(kernels)]) == pytest.approx(period)
    assert period_us([launch(kernels)] * 200) == pytest.approx(200 * period)


def test_a_long_program_hides_the_sending_of_as_many_as_the_cores_can_queue():
    long, short = launch(1000), launch(1)
    assert period_us([long, *[short] * 4]) == pytest.approx(1001 + 4 * 2)
    together, spread = [long] * 10 + [short] * 50, [long, *[short] * 5] * 10
    assert period_us(spread) == pytest.approx(10 * 1001 + 50 * 2)
    assert period_us(together) > 10 * 1001 + (50 - 2 * QUEUED_LAUNCHES) * 5


def test_binaries_that_do_not_fit_beside_the_last_programs_wait_for_its_end():
    assert period_us([launch(10, RING_BYTES // 2)]) == pytest.approx(11)
    assert period_us([launch(10, RING_BYTES // 2 + 1)]) == pytest.approx(13)


def test_a_load_counts_groups_rectangles_and_cores_with_args():
    some = GRID[:11]  # a row, and three cores of the next
    reader = kernel(runtime_args={GRID[0]: (1,), GRID[1]: (1, 2, 3)})
    program = Program((reader, kernel(Compute(), some)), (CircularBuffer("cb", 0, 1, 64, "uint32", GRID),))
    load = load_of(program, [[100], [10, 20, 30]])
    # Each of the two groups is two rectangles. One has args, and the CB is one more.
    assert (load.processors, load.binaries, load.binary_writes, load.ranges) == (4, 5, 10, 6)
    assert (load.binary_bytes, load.binary_write_bytes, load.ring_bytes) == (260, 520, 172)
    assert (load.arg_cores, load.config_bytes) == (2, 2 * 12 + 16)


@pytest.mark.parametrize("arch", ARCHS.values(), ids=list(ARCHS))
def test_each_part_of_a_program_takes_time_to_send(arch):
    def send(*kernels, size=1000, **parts):
        return dispatched(load_of(Program(kernels, **parts), [[size]] * len(kernels)), 0, costs_of(arch), 1000).send

    plain = send(kernel())
    assert send(kernel(), size=8000) > plain < send(kernel(), kernel(WRITER))
    assert send(kernel(), semaphores=(Semaphore(0, 0, GRID),)) > plain < send(kernel(common_args=(1,)))
    assert send(kernel(runtime_args=dict.fromkeys(GRID, (1,) * 8))) > send(kernel(common_args=(1,) * 8))
    assert send(*(kernel(cores=GRID[first : first + 8]) for first in range(0, 32, 8))) > plain
