"""An open ttnn device: a card, or a simulator behind the same calls."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import Literal

import ttnn

from xbench.devices.base import Observations, Timing, TimingRequest
from xbench.devices.sampling import sample
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import installation, timing, traces
from xbench.devices.ttnn.chips import OWN_CHIP
from xbench.devices.ttnn.descriptors import describe_program
from xbench.devices.ttnn.failures import ending_the_point
from xbench.devices.ttnn.memory import TtnnMemory
from xbench.errors import Invalid
from xbench.hardware.arrays import POISON_WORD
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import Program
from xbench.hardware.tensors import Core, TensorSpec, ceil_div

WORD_BYTES = 4
# generic_op wants tensors even for a program that uses none.
SPARE_TENSOR = TensorSpec("(spare)", (1, 1), "uint32")


class TtnnDevice:
    def __init__(self, settings: DeviceSettings, dispatch: str) -> None:
        """The environment must be set by now: ttnn reads it here."""
        core_type = ttnn.DispatchCoreType.ETH if dispatch == "eth" else ttnn.DispatchCoreType.WORKER
        self._trace_region_size = settings.trace_region_size
        self._device = ttnn.open_device(
            device_id=OWN_CHIP,
            l1_small_size=settings.l1_small_size,
            trace_region_size=settings.trace_region_size,
            num_command_queues=1,  # Ethernet dispatch has no second one
            dispatch_core_config=ttnn.DispatchCoreConfig(core_type),
        )
        try:
            self._device.enable_program_cache()
            self.info = _read_info(self._device, settings, dispatch)
        except BaseException:
            ttnn.close_device(self._device)
            raise
        self._memory = TtnnMemory(self._device, self.info)

    def allocate(self, specs: Sequence[TensorSpec]) -> TtnnMemory:
        self._device.clear_program_cache()  # its programs hold DRAM, and point into the tensors
        self._memory.free()
        self._memory = TtnnMemory(self._device, self.info)
        self._memory.allocate(specs or [SPARE_TENSOR])
        return self._memory

    def launch(self, program: Program) -> Observations:
        with ending_the_point("launch the program", program.kernels):
            self._device.clear_program_cache()
            self._poison_cbs(program)
            self._run_once(program)
        return Observations()

    def time(self, program: Program, baseline: Program | None, request: TimingRequest) -> Timing:
        method: Literal["profiler", "host", "trace"]
        method = "profiler" if request.profile else "host" if self.info.dispatch == "slow" else "trace"
        programs = [baseline, program] if baseline else [program]
        kernels = [kernel for each in programs for kernel in each.kernels]
        with ending_the_point(f"time the program (timing={method})", kernels), ExitStack() as stack:
            # Both are built and loaded before any capture, since nothing may be allocated while a trace exists.
            warmed = [self._run_once(each) for each in programs]
            start: Callable[[ttnn.MeshDevice, timing.Enqueue], AbstractContextManager[traces.Sampler]]
            if method == "trace":
                start = partial(timing.by_trace, share=traces.share_of_region(programs, self._trace_region_size))
            else:
                start = timing.by_profiler if method == "profiler" else timing.by_host
            samplers = [stack.enter_context(start(self._device, enqueue)) for enqueue in warmed]
            return Timing(method, *sample(samplers[-1], samplers[0] if baseline else None, request))

    def close(self) -> None:
        try:
            self._device.clear_program_cache()
            self._memory.free()
        finally:
            ttnn.close_device(self._device)

    def _run_once(self, program: Program) -> timing.Enqueue:
        """Builds the program, runs it to its end, and gives the call that enqueues it again."""
        tensors = list(self._memory.tensors.values())
        operands = [*tensors, tensors[0]]  # generic_op wants at least two
        enqueue = partial(ttnn.generic_op, operands, describe_program(program, self._memory.tensors))
        enqueue()
        ttnn.synchronize_device(self._device)
        return enqueue

    def _poison_cbs(self, program: Program) -> None:
        """Written from the host while the cores are idle, which needs no kernel and so no further build."""
        base, limit = self.info.cb_base, self._memory.lowest_l1_address()
        spans = program.cb_spans(base, ttnn.get_dram_alignment())
        ends: dict[Core, int] = {}
        for cb in program.cbs:
            if span := spans.get(cb.name):
                if span.stop > limit:
                    raise Invalid(f"CB '{cb.name}' does not fit in L1: it ends {span.stop - limit} bytes too high")
                ends.update(dict.fromkeys(cb.cores, span.stop))
        cluster = ttnn._ttnn.cluster
        for core, end in ends.items():
            target = (OWN_CHIP, self.info.noc_x[core.x], self.info.noc_y[core.y])
            poison = POISON_WORD.to_bytes(WORD_BYTES, "little") * ceil_div(end - base, WORD_BYTES)
            cluster.write_to_core(*target, base, poison)
            # Writes are posted: the read returns only once they have landed.
            if cluster.read_from_core(*target, base + len(poison) - WORD_BYTES, WORD_BYTES) != poison[:WORD_BYTES]:
                raise Invalid(f"the CBs of core {core} could not be poisoned, so no check could be trusted")


def _read_info(device: ttnn.MeshDevice, settings: DeviceSettings, dispatch: str) -> DeviceInfo:
    grid = device.compute_with_storage_grid_size()
    l1 = ttnn._ttnn.reports.get_device_info(device)
    simulated = settings.kind == "sim"
    return DeviceInfo(
        kind="sim" if simulated else "ttnn",
        id=settings.id[0],
        version=installation.version(),
        dispatch=dispatch,
        times="absent" if simulated else "measured",
        noc_x=tuple(device.worker_core_from_logical_core(ttnn.CoreCoord(x, 0)).x for x in range(grid.x)),
        noc_y=tuple(device.worker_core_from_logical_core(ttnn.CoreCoord(0, y)).y for y in range(grid.y)),
        arch=device.arch().name.lower(),
        dram_banks=device.dram_grid_size().x,
        cb_base=l1.address_at_first_l1_cb_buffer,
        l1_bytes=l1.worker_l1_size,
        l1_small_bytes=settings.l1_small_size,
    )
