"""An open device: the emulator, with ttnn's allocator and a queue that a trace can capture."""

from __future__ import annotations

import os
import sys
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from xbench.emu.device import Emulator
from xbench.emu.model.chip import Chip
from xbench.hardware import ttnn_words
from xbench.hardware.allocator import empty_heaps
from xbench.scripts.lookalike.binding import Explained, Refusal, refusing
from xbench.scripts.lookalike.cores import CoreCoord, CoreGrid
from xbench.scripts.lookalike.enums import NOC, Arch, BufferType
from xbench.scripts.lookalike.mesh import MeshShape
from xbench.scripts.lookalike.specs import TensorSpec, to_hardware
from xbench.scripts.modelled_profiler import Profiler
from xbench.scripts.reading import Region
from xbench.scripts.regions import Span, as_bytes, runs

Command = Callable[[], None]
# Of the tensors that a launch is told of, on each side. Messages can name those.
NEIGHBOURS = 16
_PACKAGE = str(Path(__file__).parent)


class Buffer:
    """Freed when the last tensor that has it goes, or earlier if asked."""

    def __init__(self, device: MeshDevice, region: Region, heap: str) -> None:
        self.device, self.region, self.heap = device, region, heap
        self.is_allocated = True
        self.holders = 0

    def free(self) -> None:
        if self.is_allocated:
            self.is_allocated = False
            self.device.release(self)

    __del__ = free


class MeshDevice(Explained):
    def __init__(self, emulator: Emulator) -> None:
        self.emulator, self.info = emulator, emulator.info
        self.heaps = empty_heaps(self.info)
        self.is_open = True
        self._regions: dict[tuple[str, int], Region] = {}  # by place
        self._spans: dict[str, list[Span]] = {"dram": [], "l1": []}
        self._made_at = Counter[str]()
        self.traces: dict[int, list[Command]] = {}
        self.capturing: list[Command] | None = None
        self.cached_programs: set[int] = set()
        self.profiler = Profiler(self.info)

    def allocate(self, spec: TensorSpec) -> Buffer:
        heap = spec.memory_config.buffer_type.name.lower()
        place = _callers_line()
        self._made_at[place] += 1
        with refusing():
            layout = to_hardware(spec, place if (number := self._made_at[place]) == 1 else f"{place} #{number}")
            return self.adopt(Region(layout, self.heaps[heap].find_room(layout, self.info)), heap)

    def adopt(self, region: Region, heap: str) -> Buffer:
        self.heaps[heap].take(region.placement)
        self._regions[region.place] = region
        insort(self._spans[region.spec.memory], _span_of(region))
        return Buffer(self, region, heap)

    def release(self, buffer: Buffer) -> None:
        region = self._regions.pop(buffer.region.place)
        self.heaps[buffer.heap].free(region.placement)
        spans = self._spans[region.spec.memory]
        del spans[bisect_left(spans, _span_of(region))]

    def regions(self, pointers: Collection[int]) -> list[Region]:
        """The tensors that are pointed into, or near one that is. Those between count as one."""
        return [
            self._regions[memory, span[0]] if is_one else as_bytes(memory, span, self.info)
            for memory, spans in self._spans.items()
            for span, is_one in runs(spans, pointers, NEIGHBOURS)
        ]

    def hold(self, regions: Sequence[Region]) -> Any:
        """The emulator's memory, with these as its tensors. A trace's may have been freed since it was captured."""
        if not self.is_open:
            raise Refusal("the device has been closed")
        self.emulator.memory.hold([spec for spec, _ in regions], {spec.name: at for spec, at in regions})
        return self.emulator.memory

    def read(self, region: Region) -> np.ndarray:
        values: np.ndarray = self.hold([region]).read(region.spec.name)
        return values

    def write(self, region: Region, values: np.ndarray) -> None:
        self.hold([region]).write(region.spec.name, values)

    def enqueue(self, command: Command) -> None:
        if self.capturing is None:
            command()
        else:
            self.capturing.append(command)

    def refuse_in_capture(self, what: str) -> None:
        if self.capturing is not None:
            raise Refusal(f"{what} not supported during trace capture")

    def heap(self, buffer_type: BufferType) -> Any:
        return self.heaps[buffer_type.name.lower()]

    # The rest is ttnn's.

    def arch(self) -> Arch:
        return Arch[self.info.arch.name.upper()]

    def id(self) -> int:
        return 1

    def get_num_devices(self) -> int:
        return 1

    def get_device_ids(self) -> list[int]:
        return [0]

    def get_submeshes(self) -> list[MeshDevice]:
        return []

    @property
    def shape(self) -> Any:
        return MeshShape(1, 1)

    @property
    def core_grid(self) -> CoreGrid:
        return CoreGrid(x=self.info.cols, y=self.info.rows)

    def compute_with_storage_grid_size(self) -> CoreCoord:
        return CoreCoord(self.info.cols, self.info.rows)

    def dram_grid_size(self) -> CoreCoord:
        return CoreCoord(self.info.dram_banks, 1)

    def worker_core_from_logical_core(self, logical_core: CoreCoord) -> CoreCoord:
        core = CoreCoord(logical_core)
        if core.x >= self.info.cols or core.y >= self.info.rows:
            raise Refusal(f"{ttnn_words.no_core((core.x, core.y))}\nthe grid is {self.info.cols}x{self.info.rows}")
        return CoreCoord(self.info.noc_x[core.x], self.info.noc_y[core.y])

    def logical_core_from_worker_core(self, virtual_core: CoreCoord) -> CoreCoord:
        core = CoreCoord(virtual_core)
        if core.x not in self.info.noc_x or core.y not in self.info.noc_y:
            raise Refusal(f"No core coordinate found at {core}, which is no worker's place on the NoC")
        return CoreCoord(self.info.noc_x.index(core.x), self.info.noc_y.index(core.y))

    def get_optimal_dram_bank_to_logical_worker_assignment(self, noc: NOC, coord: Any = None) -> Any:
        """For each bank, the first free core to the right of its router, in the nearest row that has cores."""
        chip = Chip.usual(self.info.arch, self.info.cols, self.info.rows, self.info.dram_banks)
        free = {chip.router(x, y): CoreCoord(x, y) for x in range(chip.cols) for y in range(chip.rows)}
        chosen = []
        for routers in chip.bank_routers:
            x, y = routers[NOC(noc).value]
            distances = {(i, j): (abs(j - y), (i - x) % chip.arch.width) for i, j in free}
            chosen.append(free.pop(min(distances, key=distances.__getitem__)))
        return chosen if coord is None else dict(enumerate(chosen))

    def enable_program_cache(self) -> None:
        """It is always on: xbench's own cache of kernels does not go stale."""

    def clear_program_cache(self) -> None:
        self.cached_programs.clear()

    disable_and_clear_program_cache = clear_program_cache

    def num_program_cache_entries(self) -> int:
        return len(self.cached_programs)

    def __repr__(self) -> str:
        return "MeshDevice(1x1 grid, 1 devices)"


def _span_of(region: Region) -> Span:
    return region.placement.address, region.placement.address + region.placement.bank_bytes


def _callers_line() -> str:
    """Messages name a tensor by where the script made it."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}"
