"""How far apart the cores' clocks are. They tick together, but need not have started together."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from xbench.devices.own_kernels import own_kernel
from xbench.devices.stamps.pad import FOLDER, PAD_WORDS, Pad, blank_pads, nearest_difference, whole_clock
from xbench.errors import Invalid
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import READER, WRITER, Program, Semaphore
from xbench.hardware.tensors import Core

# The median leaves out the first round, in which the code is not yet cached or the other core not yet running.
ROUNDS = 7
# Rounds differ by where in a polling loop the signal fell, which is a few tens of cycles.
MOST_SCATTER = 100


def measure_offsets(
    cores: Sequence[Core], pad: Pad, info: DeviceInfo, launch: Callable[[Program], object]
) -> np.ndarray:
    """By how many cycles each core's clock is ahead of the first one's."""
    first, *others = cores
    if not others:
        return np.zeros(1, np.int64)
    pad.write(others, blank_pads(others))
    launch(_ping_pong(first, tuple(others), pad.address, info))
    own, firsts = np.split(pad.read(others), 2, axis=1)
    # The whole clocks, read at about the same time, tell how often the low words have wrapped.
    rough = whole_clock(own) - whole_clock(firsts)
    middles = slice(2, 2 + ROUNDS)
    corrections = nearest_difference(own[:, middles].astype(np.int64) - firsts[:, middles] - rough[:, None])
    correction = np.median(corrections, axis=1).astype(np.int64)
    scatter = np.median(np.abs(corrections - correction[:, None]), axis=1)
    is_doubtful = (scatter > MOST_SCATTER) | ~own.any(axis=1) | ~firsts.any(axis=1)
    if is_doubtful.any():
        core = others[int(is_doubtful.argmax())]
        raise Invalid(f"the clocks of cores {first} and {core} could not be compared. Try device.timing=trace.")
    return np.concatenate([[0], rough + correction])


def _ping_pong(first: Core, others: tuple[Core, ...], address: int, info: DeviceInfo) -> Program:
    def partners(cores: Sequence[Core]) -> tuple[int, ...]:
        return address, len(cores), *(info.noc_x[core.x] << 16 | info.noc_y[core.y] for core in cores)

    ping = own_kernel(
        FOLDER / "offsets.cpp",
        READER,
        (first,),
        compile_args=(ROUNDS, 1, PAD_WORDS // 2),
        common_args=partners(others),
    )
    pong = replace(
        ping, config=WRITER, cores=others, compile_args=(ROUNDS, 0, PAD_WORDS // 2), common_args=partners([first])
    )
    return Program((ping, pong), semaphores=tuple(Semaphore(n, 0, (first, *others)) for n in range(3 + ROUNDS)))
