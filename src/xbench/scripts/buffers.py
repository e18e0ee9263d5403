"""A real device's buffers by address, for those whose tensors generic_op is not given, global semaphores too."""

from typing import Any

import ttnn

from xbench.devices.ttnn.raw import WORD_BYTES, Places
from xbench.hardware.banks import l1_banks
from xbench.hardware.device_info import DeviceInfo, Placement
from xbench.hardware.program import Program
from xbench.hardware.tensors import Sharding, TensorSpec, round_up
from xbench.scripts.reading import Region

_MEMORIES: dict[str, Any] = {"DRAM": "dram", "L1": "l1", "L1_SMALL": "l1"}


def live_regions(device: Any, info: DeviceInfo) -> list[Region]:
    """Each as bytes, with one row for each bank."""
    regions = {}
    for buffer in ttnn._ttnn.reports.get_buffers(device):
        if (memory := _MEMORIES.get(buffer.buffer_type.name)) and buffer.max_size_per_bank:
            size = round_up(buffer.max_size_per_bank, info.arch.dram_alignment)
            banks = info.dram_banks if memory == "dram" else info.cols * info.rows
            spec = TensorSpec(f"at {buffer.address:#x} in {memory.upper()}", (banks, size), "uint8", memory=memory)
            regions[spec.name] = Region(spec, Placement(buffer.address, (), size))
    return list(regions.values())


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
