"""What is allocated on a device, from its allocator: tensors, global semaphores and all else."""

from bisect import insort
from collections.abc import Iterable, Mapping
from typing import Any

import ttnn

from xbench.devices.ttnn.raw import WORD_BYTES, Places
from xbench.hardware.banks import l1_banks
from xbench.hardware.device_info import DeviceInfo, Placement
from xbench.hardware.program import Program
from xbench.hardware.tensors import Sharding, TensorSpec, round_up
from xbench.scripts.reading import Region
from xbench.scripts.regions import Span, as_bytes, holder, runs

Place = tuple[str, int]


class Blocks:
    """Reading it takes time for each buffer, but none for each page."""

    def __init__(self, device: Any, info: DeviceInfo) -> None:
        self._device, self._info = device, info
        self._read(_views(device))

    def _read(self, views: Mapping[str, Any]) -> None:
        self._taken = {name: view.total_bytes_allocated_per_bank for name, view in views.items()}
        self._is_foreseen, self._strays = False, set[int]()
        try:
            self._spans = _from_block_tables(views, self._info)
        except TypeError:  # an old ttnn cannot hand its tables to Python
            self._spans = _from_report(self._device, self._info)

    def catch_up(self, live: Iterable[Region]) -> None:
        """Reads them again, unless these tensors account for all that the allocator's totals have changed by."""
        for spec, placement in live:
            if not self.holder(spec.memory, start := placement.address):
                size = round_up(placement.bank_bytes, self._info.arch.dram_alignment)
                insort(self._spans[spec.memory], (start, start + size))
                self._taken[spec.memory.upper()] += size
        self._is_foreseen, views = True, _views(self._device)
        if any(view.total_bytes_allocated_per_bank != self._taken[name] for name, view in views.items()):
            self._read(views)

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
        return holder(self._spans[memory], address)

    def region(self, memory: str, span: Span, name: str | None = None) -> Region:
        return as_bytes(memory, span, self._info, name)

    def regions(self, pointers: Iterable[int], names: Mapping[Place, str]) -> list[Region]:
        """One for each block that is pointed into. The blocks between those count as one, so that there are few."""
        pointers = set(pointers)
        # One buffer may have gone unseen, and another of its size have come. A launch would point to that.
        if self._is_foreseen and not self._unheld(pointers) <= self._strays:
            self._read(_views(self._device))
        self._strays |= self._unheld(pointers)
        return [
            self.region(memory, span, names.get((memory, span[0])) if is_one else None)
            for memory in self._spans
            for span, is_one in runs(self._spans[memory], pointers)
        ]

    def _unheld(self, pointers: set[int]) -> set[int]:
        return {at for at in pointers if not any(holder(spans, at) for spans in self._spans.values())}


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


def _views(device: Any) -> dict[str, Any]:
    return {
        name: ttnn.get_memory_view(device, getattr(ttnn.BufferType, name))
        for name in ("DRAM", "TRACE", "L1", "L1_SMALL")
    }


def _from_block_tables(views: Mapping[str, Any], info: DeviceInfo) -> dict[str, list[Span]]:
    def spans(view: Any, base: int) -> list[Span]:
        taken = [block for block in view.block_table if block["allocated"] == "yes"]
        return [(start := base + int(block["address"]), start + int(block["size"])) for block in taken]

    dram, trace, l1, small = views.values()
    return {
        "dram": sorted(spans(dram, info.arch.dram_end - dram.total_bytes_per_bank - trace.total_bytes_per_bank)),
        "l1": sorted([*spans(l1, info.cb_base), *spans(small, info.l1_bytes - info.l1_small_bytes)]),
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
