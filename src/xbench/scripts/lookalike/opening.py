"""`ttnn.device`: opening the chip, and asking about it."""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from xbench.emu.model.chip import CHIPS
from xbench.hardware.tensors import round_up
from xbench.scripts.lookalike.binding import Refusal, word
from xbench.scripts.lookalike.cores import CoreCoord
from xbench.scripts.lookalike.device import MeshDevice
from xbench.scripts.lookalike.enums import NOC, BufferType, ClusterType, DispatchCoreAxis, DispatchCoreType
from xbench.scripts.lookalike.session import current


@dataclasses.dataclass
class DispatchCoreConfig:
    """The emulator has no dispatcher, so the grid is the chip's whatever this says."""

    type: DispatchCoreType | None = None
    axis: DispatchCoreAxis | None = None
    fabric_tensix_config: Any = None


def open_device(
    *,
    device_id: int,
    l1_small_size: int = 0,
    trace_region_size: int = 0,
    num_command_queues: int = 1,
    dispatch_core_config: DispatchCoreConfig | None = None,
    worker_l1_size: int = 0,
) -> MeshDevice:
    """Every `device_id` is the one chip."""
    session = current()
    if session.device is None:
        info = dataclasses.replace(session.info, l1_small_bytes=word(l1_small_size))
        if worker_l1_size:
            base = round_up(info.l1_bytes - word(worker_l1_size), info.arch.dram_alignment)
            if base < 0:
                raise Refusal(f"worker_l1_size is {worker_l1_size}, and a core's L1 has {info.l1_bytes} bytes")
            info = dataclasses.replace(info, cb_base=max(base, info.cb_base))
        session.device = MeshDevice(session.open_emulator(info))
    return session.device


def CreateDevice(
    device_id: int,
    num_command_queues: int = 1,
    l1_small_size: int = 0,
    trace_region_size: int = 0,
    dispatch_core_config: DispatchCoreConfig | None = None,
    *,
    worker_l1_size: int = 0,
) -> MeshDevice:
    return open_device(device_id=device_id, l1_small_size=l1_small_size, worker_l1_size=worker_l1_size)


def open_mesh_device(
    mesh_shape: Sequence[int] | None = None,
    l1_small_size: int = 0,
    trace_region_size: int = 0,
    num_command_queues: int = 1,
    dispatch_core_config: DispatchCoreConfig | None = None,
    offset: Any = None,
    physical_device_ids: Sequence[int] = (),
    worker_l1_size: int = 0,
) -> MeshDevice:
    if max(mesh_shape or [1]) > 1:
        raise Refusal(f"the emulator is one chip, so it cannot be a mesh of {mesh_shape}")
    return open_device(device_id=0, l1_small_size=l1_small_size, worker_l1_size=worker_l1_size)


def close_device(device: MeshDevice) -> None:
    if device.profiler.unread:  # ttnn reads what is left as it closes
        device.profiler.read()
    device.is_open = False
    if current().device is device:
        current().device = None


def close_mesh_device(mesh_device: MeshDevice) -> None:
    close_device(mesh_device)


@contextmanager
def manage_device(device_id: int) -> Iterator[MeshDevice]:
    device = open_device(device_id=device_id)
    try:
        yield device
    finally:
        close_device(device)


def synchronize_device(device: MeshDevice, cq_id: int | None = None, sub_device_ids: Sequence[Any] = ()) -> None:
    """Every launch has ended by the time that it returns."""
    device.refuse_in_capture("Synchronization is")


def SetDefaultDevice(device: MeshDevice | None = None) -> None:
    current().default_device = device


def GetDefaultDevice() -> MeshDevice | None:
    return current().default_device


def GetNumAvailableDevices() -> int:
    return 1


def GetPCIeDeviceID(device_id: int) -> int:
    return 0


def get_device_ids() -> list[int]:
    return [0]


def get_arch_name() -> str:
    return current().info.arch.name


def is_blackhole(device: MeshDevice | None = None) -> bool:
    return get_arch_name() == "blackhole"


def is_wormhole_b0(device: MeshDevice | None = None) -> bool:
    return get_arch_name() == "wormhole_b0"


def get_cluster_type() -> ClusterType:
    info = current().info
    alike = [name for name, chip in CHIPS.items() if (chip.arch, chip.banks) == (info.arch, info.dram_banks)]
    return ClusterType[min(alike, key=lambda name: abs(CHIPS[name].rows - info.rows)).upper()]


def get_dram_alignment() -> int:
    return current().info.arch.dram_alignment


def get_l1_alignment() -> int:
    return current().info.arch.l1_alignment


def get_max_worker_l1_unreserved_size() -> int:
    return current().info.l1_bytes - current().info.cb_base


def get_optimal_dram_bank_to_logical_worker_assignment(device: MeshDevice, noc: NOC) -> list[CoreCoord]:
    return list(device.get_optimal_dram_bank_to_logical_worker_assignment(noc))


def get_allocator_base_address(device: MeshDevice, buffer_type: BufferType) -> int:
    return int(device.heap(buffer_type).addresses.start)


def get_memory_view(device: MeshDevice, buffer_type: BufferType) -> SimpleNamespace:
    heap, info = device.heap(buffer_type), device.info
    return SimpleNamespace(
        num_banks=info.dram_banks if buffer_type == BufferType.DRAM else info.cols * info.rows,
        total_bytes_per_bank=len(heap.addresses),
        total_bytes_allocated_per_bank=heap.taken_bytes,
        total_bytes_free_per_bank=len(heap.addresses) - heap.taken_bytes,
        largest_contiguous_bytes_free_per_bank=max(map(len, heap.gaps())),
    )


CloseDevice = close_device
GetNumPCIeDevices = get_num_devices = get_num_pcie_devices = GetNumAvailableDevices
get_pcie_device_ids = get_device_ids
