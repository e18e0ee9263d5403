"""An open ttnn device: a card, or a simulator behind the same calls."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import numpy as np
import ttnn

from xbench.devices.base import Observations, Op, Timing, TimingRequest
from xbench.devices.cards import PciChip
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import installation, variables
from xbench.devices.ttnn.chips import OWN_CHIP
from xbench.devices.ttnn.descriptors import describe_program
from xbench.devices.ttnn.failures import ending_the_point
from xbench.devices.ttnn.memory import TtnnMemory
from xbench.devices.ttnn.raw import WORD_BYTES
from xbench.devices.ttnn.timer import DeviceTimer, Work
from xbench.hardware.arch import arch_named
from xbench.hardware.arrays import POISON_WORD
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.l1 import cb_addresses
from xbench.hardware.program import Program
from xbench.hardware.tensors import Core, TensorSpec, ceil_div

# generic_op wants tensors even for a program that uses none.
SPARE_TENSOR = TensorSpec("(spare)", (1, 1), "uint32")


def open_mesh(settings: DeviceSettings, dispatch: str) -> ttnn.MeshDevice:
    """The environment must be set by now: ttnn reads it here."""
    core_type = ttnn.DispatchCoreType.ETH if dispatch == "eth" else ttnn.DispatchCoreType.WORKER
    device = ttnn.open_device(
        device_id=OWN_CHIP,
        l1_small_size=settings.l1_small_size,
        trace_region_size=settings.trace_region_size,
        num_command_queues=1,  # Ethernet dispatch has no second one
        dispatch_core_config=ttnn.DispatchCoreConfig(core_type),
    )
    device.enable_program_cache()
    return device


class TtnnDevice:
    def __init__(
        self, device: ttnn.MeshDevice, settings: DeviceSettings, dispatch: str, chip: PciChip | None, has_profiler: bool
    ) -> None:
        self._device = device
        self.info = replace(_read_info(device, settings, dispatch), instruments=variables.instruments(has_profiler))
        self._memory = TtnnMemory(device, self.info)
        self._timer = DeviceTimer(device, self.info, chip, settings.timing != "trace", has_profiler)
        self.raw, self.has_profiler = self._timer.raw, has_profiler

    def allocate(self, specs: Sequence[TensorSpec]) -> TtnnMemory:
        self._device.clear_program_cache()  # its programs hold DRAM, and point into the tensors
        self._memory.free()
        self._memory = TtnnMemory(self._device, self.info)
        self._memory.allocate(specs or [SPARE_TENSOR])
        self._timer.start_point()
        return self._memory

    def launch(self, program: Program | Op) -> Observations:
        self._device.clear_program_cache()
        if isinstance(program, Op):
            self._launch_op(program)
        else:
            tensors = self._memory.tensors
            with ending_the_point("launch the program", program.kernels):
                self._poison_cbs(program)
                self._timer.launch(list(tensors.values()), describe_program(program, tensors, self.info))
        return self._timer.read_clock()

    def time(self, program: Program | Op, baseline: Program | Op | None, request: TimingRequest) -> Timing:
        has_op = isinstance(program, Op) or isinstance(baseline, Op)
        programs = [each for each in (program, baseline) if isinstance(each, Program)]
        kernels, restore_tensors = [kernel for each in programs for kernel in each.kernels], request.restore

        def restore() -> None:
            restore_tensors()
            for each in programs:
                self._poison_cbs(each)

        request = replace(request, beside_op=request.beside_op or has_op, restore=restore)
        if refusal := self._timer.refusal(request):
            return refusal
        restore()
        with (
            ending_the_point(f"time the program (timing={self._timer.method(request)})", kernels),
            self._memory.in_true_dtypes() if has_op else nullcontext(self._memory.tensors) as tensors,
        ):
            other = self._work(baseline, tensors) if baseline else None
            timing = self._timer.time(list(tensors.values()), self._work(program, tensors), other, request)
        if isinstance(program, Op):
            restore()
            self._launch_op(program)  # the timed launches dropped what it returned
        return timing

    def time_descriptor(
        self, tensors: Sequence[ttnn.Tensor], descriptor: ttnn.ProgramDescriptor, request: TimingRequest
    ) -> Timing:
        """Of a program that a script built. It is launched many times on `tensors`, and nothing else is touched."""
        if refusal := self._timer.refusal(request):
            return refusal
        request.restore()
        self._timer.start_point()
        with ending_the_point(f"time the program (timing={self._timer.method(request)})"):
            return self._timer.time(tensors, descriptor, None, request)

    def clock_offsets(self, cores: Sequence[Core]) -> np.ndarray:
        with ending_the_point("compare the cores' clocks"):
            return self._timer.clock_offsets(list(self._memory.tensors.values()), cores)

    def close(self) -> None:
        try:
            self._device.clear_program_cache()
            self._memory.free()
        finally:
            ttnn.close_device(self._device)

    def _work(self, step: Program | Op, tensors: Mapping[str, ttnn.Tensor]) -> Work:
        return partial(step.call, ttnn, tensors) if isinstance(step, Op) else describe_program(step, tensors, self.info)

    def _launch_op(self, op: Op) -> None:
        with ending_the_point(f"run op '{op.name}'"), self._memory.in_true_dtypes() as tensors:
            results = self._memory.take_results(op.name, op.call(ttnn, tensors))
            ttnn.synchronize_device(self._device)
        for name, values in results.items():
            self._memory.write(name, values)

    def _poison_cbs(self, program: Program) -> None:
        addresses = cb_addresses(program, self.info, self._memory.specs.values(), self._memory.placements)
        ends: dict[Core, int] = {}
        for cb in program.cbs:
            if cb.tensor is None and cb.shares is None:
                ends.update(dict.fromkeys(cb.cores, addresses[cb.name] + cb.total_bytes))
        for end in set(ends.values()):
            cores = [core for core in ends if ends[core] == end]
            row = np.full(ceil_div(end - self.info.cb_base, WORD_BYTES), POISON_WORD, np.uint32).view(np.uint8)
            self.raw.write(cores, self.info.cb_base, np.broadcast_to(row, (len(cores), len(row))))


def _read_info(device: ttnn.MeshDevice, settings: DeviceSettings, dispatch: str) -> DeviceInfo:
    arch = arch_named(device.arch().name.lower())
    grid = device.compute_with_storage_grid_size()
    l1 = ttnn._ttnn.reports.get_device_info(device)
    small = ttnn.get_memory_view(device, ttnn.BufferType.L1_SMALL)
    simulated = settings.kind == "sim"
    return DeviceInfo(
        kind="sim" if simulated else "ttnn",
        id=settings.id[0],
        version=installation.version(),
        dispatch=dispatch,
        times="absent" if simulated else "measured",
        noc_x=tuple(device.worker_core_from_logical_core(ttnn.CoreCoord(x, 0)).x for x in range(grid.x)),
        noc_y=tuple(device.worker_core_from_logical_core(ttnn.CoreCoord(0, y)).y for y in range(grid.y)),
        arch=arch,
        dram_banks=device.dram_grid_size().x,
        cb_base=l1.address_at_first_l1_cb_buffer,
        l1_bytes=l1.worker_l1_size,
        l1_small_bytes=small.total_bytes_per_bank,
    )
