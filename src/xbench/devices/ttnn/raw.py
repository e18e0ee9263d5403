"""Reading and writing an idle device's memory by address, where there may be no tensor."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import ttnn

from xbench.devices.own_kernels import ORIGIN, own_kernel
from xbench.devices.ttnn import abilities
from xbench.errors import Invalid
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import READER, Program
from xbench.hardware.tensors import Core, round_up

WORD_BYTES = 4
Places = Sequence[Core] | None  # the L1 of these cores, or else every bank of DRAM
Launch = Callable[[Sequence[ttnn.Tensor], Program], object]  # runs one of xbench's own programs to its end


class RawMemory(Protocol):
    """Arrays have a row of bytes for each place. Addresses and sizes are whole words."""

    def read(self, places: Places, address: int, size: int) -> np.ndarray: ...

    def write(self, places: Places, address: int, rows: np.ndarray) -> None: ...


def raw_memory(device: ttnn.MeshDevice, info: DeviceInfo, launch: Launch) -> RawMemory:
    return ByHost(device.get_device_ids()[0], info) if abilities.can("host access") else ByKernel(device, info, launch)


class ByHost:
    def __init__(self, chip: int, info: DeviceInfo) -> None:
        self._chip, self._info, self._cluster = chip, info, ttnn._ttnn.cluster

    def read(self, places: Places, address: int, size: int) -> np.ndarray:
        rows = b"".join(self._cluster.read_from_core(self._chip, *node, size) for node in self._nodes(places, address))
        return np.frombuffer(rows, np.uint8).reshape(-1, size)

    def write(self, places: Places, address: int, rows: np.ndarray) -> None:
        for (x, y, start), row in zip(self._nodes(places, address), map(np.ndarray.tobytes, rows), strict=True):
            self._cluster.write_to_core(self._chip, x, y, start, row)
            # Writes are posted: the read returns only once they have landed.
            last = self._cluster.read_from_core(self._chip, x, y, start + len(row) - WORD_BYTES, WORD_BYTES)
            if bytes(last) != row[-WORD_BYTES:]:
                raise Invalid(f"the memory at NoC ({x}, {y}) loses what the host writes, so no result could be trusted")

    def _nodes(self, places: Places, address: int) -> Iterator[tuple[int, int, int]]:
        if places is None:
            banks = self._cluster.get_dram_bank_table(self._chip)
            return ((bank["noc_x"], bank["noc_y"], bank["base_addr"] + address) for bank in banks)
        return ((self._info.noc_x[core.x], self._info.noc_y[core.y], address) for core in places)


class ByKernel:
    """For a ttnn that gives Python no other way. A kernel copies to or from a tensor that exists only meanwhile."""

    SOURCE = Path(__file__).with_name("carry.cpp")
    SPARE_ARGS = (0,) * 272  # the kernel's buffer, so that it borrows none of the L1 that it may be asked for

    def __init__(self, device: ttnn.MeshDevice, info: DeviceInfo, launch: Launch) -> None:
        self._device, self._info, self._launch = device, info, launch

    def read(self, places: Places, address: int, size: int) -> np.ndarray:
        rows = np.zeros((self._info.dram_banks if places is None else len(places), size), np.uint8)
        return self._carry(places, address, rows, is_write=False)

    def write(self, places: Places, address: int, rows: np.ndarray) -> None:
        self._carry(places, address, rows, is_write=True)

    def _carry(self, places: Places, address: int, rows: np.ndarray, is_write: bool) -> np.ndarray:
        size, alignment = rows.shape[1], self._info.arch.dram_alignment
        pages = np.pad(rows, ((0, 0), (0, round_up(size, alignment) - size)))
        staging = ttnn.Tensor(pages.view(np.uint32), ttnn.uint32, self._device)
        try:
            ranges = {core: (row, 1) for row, core in enumerate(places)} if places else {ORIGIN[0]: (0, len(rows))}
            is_direct = places is not None and address >= self._info.cb_base and address % alignment == 0
            args = staging.buffer_address(), pages.shape[1], address, size, is_write, places is None, is_direct
            kernel = own_kernel(
                self.SOURCE,
                READER,
                tuple(ranges),
                compile_args=tuple(ttnn.TensorAccessorArgs(staging).get_compile_time_args()),
                common_args=(*map(int, args), *self.SPARE_ARGS),
                runtime_args=ranges,
            )
            self._launch([staging], Program((kernel,)))
            return rows if is_write else np.array(staging.cpu().to_numpy()).view(np.uint8)[:, :size]
        finally:
            staging.deallocate(True)
