"""Which bank holds each page of a tensor, and where in it: the same answers as ttnn gives."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.tensors import Core, Sharding, TensorSpec, ceil_div, round_up

MINSTD_MULTIPLIER = 16807
MINSTD_MODULUS = 2**31 - 1


class Spread(NamedTuple):
    """How a tensor's pages are shared out. Each bank has `slots` places for a page, `stride` bytes apart."""

    banks: tuple[int, ...] | tuple[Core, ...]  # those that hold a page: DRAM bank numbers, or logical cores
    slots: int
    stride: int  # the aligned page size

    @property
    def bank_bytes(self) -> int:
        return self.slots * self.stride


def spread(spec: TensorSpec, info: DeviceInfo) -> Spread:
    stride = round_up(spec.page_bytes, info.arch.dram_alignment if spec.memory == "dram" else info.arch.l1_alignment)
    if spec.sharding:
        down, across = shard_grid(spec, spec.sharding)
        rows, columns = in_pages(spec, spec.sharding.shape)
        holders = shard_cores(spec, spec.sharding)[: down * across]
        return Spread(holders if spec.memory == "l1" else tuple(bank.x for bank in holders), rows * columns, stride)
    banks = tuple(range(info.dram_banks)) if spec.memory == "dram" else l1_banks(info)
    pages = spec.pages
    return Spread(banks[:pages], ceil_div(pages, len(banks)), stride)


def in_pages(spec: TensorSpec, shape: tuple[int, int]) -> tuple[int, int]:
    height, width = spec.page_shape
    return ceil_div(shape[0], height), ceil_div(shape[1], width)


def shard_grid(spec: TensorSpec, sharding: Sharding) -> tuple[int, int]:
    """How many shards the tensor has, down and across."""
    rows, columns = spec.matrix
    return ceil_div(rows, sharding.shape[0]), ceil_div(columns, sharding.shape[1])


def shard_cores(spec: TensorSpec, sharding: Sharding) -> tuple[Core, ...]:
    """The core of each shard, the shards taken row by row. Height and width sharding may leave spare cores last."""
    cores = sharding.cores
    by_rows = sharding.orientation == "row_major"
    if sharding.strategy == "block":
        down, across = shard_grid(spec, sharding)
        width, height = (across, down) if by_rows else (down, across)
        corner = cores[0]
        cores = tuple(core for core in cores if core.x < corner.x + width and core.y < corner.y + height)
    return cores if by_rows else tuple(sorted(cores))


def l1_banks(info: DeviceInfo) -> tuple[Core, ...]:
    """The core behind each bank of an interleaved L1 tensor."""
    return _shuffled_cores(info.cols, info.rows)


@functools.cache
def _shuffled_cores(cols: int, rows: int) -> tuple[Core, ...]:
    """ttnn numbers the cores row by row, and deals them bank numbers with a shuffle whose seed is fixed."""
    numbers = list(range(cols * rows))
    for position, other in enumerate(_shuffle_choices(len(numbers)), start=1):
        numbers[position], numbers[other] = numbers[other], numbers[position]
    return tuple(Core(n % cols, n // cols) for n in sorted(range(len(numbers)), key=numbers.__getitem__))


def _shuffle_choices(count: int) -> Iterator[int]:
    """What GNU C++'s shuffle swaps positions 1, 2, ... with, under its default engine. It draws two at a time."""
    state = 1

    def draw(bound: int) -> int:
        nonlocal state
        while True:
            state = state * MINSTD_MULTIPLIER % MINSTD_MODULUS
            if (value := (state - 1) // ((MINSTD_MODULUS - 2) // bound)) < bound:
                return value

    if count % 2 == 0:
        yield draw(2)
    for position in range(2 - count % 2, count, 2):
        yield from divmod(draw((position + 1) * (position + 2)), position + 2)
