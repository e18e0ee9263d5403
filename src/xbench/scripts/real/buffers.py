"""What is allocated on a device, from its allocator: tensors, global semaphores and all else."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import ttnn

from xbench.devices.ttnn.raw import WORD_BYTES, Places
from xbench.hardware.banks import l1_banks
from xbench.hardware.device_info import DeviceInfo, Placement
from xbench.hardware.program import Program
from xbench.hardware.tensors import Sharding, TensorSpec, round_up
from xbench.scripts.reading import Region

Place = tuple[str, int]
Span = tuple[int, int]


class Blocks:
    """Reading it takes time for each buffer, but none for each page."""

    def __init__(self, device: Any, info: DeviceInfo) -> None:
        self._info = info
        try:
            self._spans = _from_block_tables(device, info)
        except TypeError:  # an old ttnn cannot hand its tables to Python
            self._spans = _from_report(device, info)

    def add_freed(self, region: Region) -> None:
        """An op may free its input before the launch that reads it. Whatever has taken its place joins it."""
        spans, start = self._spans[region.spec.memory], region.placement.address
        end = start + region.placement.bank_bytes
        if (holder := self.holder(*region.place)) and end <= holder[1]:
            return
        met = [span for span in spans if span[0] < end and start < span[1]]
        joined = min([start, *(span[0] for span in met)]), max([end, *(span[1] for span in met)])
        spans[:] = sorted({*spans, joined}.difference(set(met) - {joined}))

    def holder(self, memory: str, address: int) -> Span | None:
        spans = self._spans[memory]
        before = bisect_right(spans, (address + 1,))
        return spans[before - 1] if before and address < spans[before - 1][1] else None

    def region(self, memory: Any, span: Span, name: str | None = None) -> Region:
        """As bytes, with one row for each bank."""
        info, (start, end) = self._info, span
        banks = info.dram_banks if memory == "dram" else info.cols * info.rows
        spec = TensorSpec(name or f"at {start:#x} in {memory.upper()}", (banks, end - start), "uint8", memory=memory)
        return Region(spec, Placement(start, (), end - start))

    def regions(self, pointers: Iterable[int], names: Mapping[Place, str]) -> list[Region]:
        """One for each block that is pointed into. The blocks between those count as one, so that there are few."""
        pointers = set(pointers)
        return [
            self.region(memory, span, names.get((memory, span[0])) if is_one else None)
            for memory in self._spans
            for span, is_one in self._runs(memory, pointers)
        ]

    def _runs(self, memory: str, pointers: Iterable[int]) -> Iterator[tuple[Span, bool]]:
        spans = self._spans[memory]
        cuts = {0, len(spans)}
        for pointer in pointers:
            after = bisect_right(spans, (pointer + 1,))
            cuts |= {after - 1, after} if self.holder(memory, pointer) else {after}
        return (((spans[first][0], spans[end - 1][1]), end == first + 1) for first, end in pairwise(sorted(cuts)))


def cb_region(program: Program, info: DeviceInfo) -> list[Region]:
    """The L1 that its CBs take, if any. A kernel may look there for what another core has left."""
    spans = program.cb_spans(info.cb_base, info.arch.dram_alignment).values()
    size = round_up(max((span.stop - info.cb_base for span in spans), default=0), WORD_BYTES)
    cores = tuple(sorted({core for cb in program.cbs for core in cb.cores}))
    if not size:
        return []
    spec = TensorSpec("of CBs", (len(cores), size), "uint8", memory="l1", sharding=Sharding("height", (1, size), cores))
    return [Region(spec, Placement(info.cb_base, (), size))]


def places_of(region: Region, info: DeviceInfo) -> tuple[Places, int]:
    """Where its rows are, and their address."""
    cores = region.spec.sharding.cores if region.spec.sharding else l1_banks(info)
    return None if region.spec.memory == "dram" else cores, region.placement.address


def _from_block_tables(device: Any, info: DeviceInfo) -> dict[str, list[Span]]:
    def spans(kind: Any, base: int) -> list[Span]:
        table = ttnn.get_memory_view(device, kind).block_table
        taken = ((base + int(block["address"]), int(block["size"])) for block in table if block["allocated"] == "yes")
        return [(start, start + size) for start, size in taken]

    kinds = ttnn.BufferType
    in_dram = sum(ttnn.get_memory_view(device, kind).total_bytes_per_bank for kind in (kinds.DRAM, kinds.TRACE))
    return {
        "dram": sorted(spans(kinds.DRAM, info.arch.dram_end - in_dram)),
        "l1": sorted([*spans(kinds.L1, info.cb_base), *spans(kinds.L1_SMALL, info.l1_bytes - info.l1_small_bytes)]),
    }


def _from_report(device: Any, info: DeviceInfo) -> dict[str, list[Span]]:
    """It takes time for each page, and leaves out their padding. So a span grows by as much as the total is short."""
    kinds, buffers = ttnn.BufferType, ttnn._ttnn.reports.get_buffers(device)

    def spans(kind: Any, top: int) -> list[Span]:
        found = sorted({(it.address, it.max_size_per_bank) for it in buffers if it.buffer_type == kind})
        if not found:
            return []
        short = ttnn.get_memory_view(device, kind).total_bytes_allocated_per_bank - sum(size for _, size in found)
        alignment = info.arch.dram_alignment if kind == kinds.DRAM else info.arch.l1_alignment
        limits = [*(start for start, _ in found[1:]), top]
        return [
            (start, min(round_up(start + size + max(short, 0), alignment), limit))
            for (start, size), limit in zip(found, limits, strict=True)
        ]

    return {
        "dram": spans(kinds.DRAM, info.arch.dram_end),
        "l1": [*spans(kinds.L1, info.l1_bytes - info.l1_small_bytes), *spans(kinds.L1_SMALL, info.l1_bytes)],
    }
