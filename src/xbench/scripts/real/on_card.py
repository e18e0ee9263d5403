"""A script's launches on a card or a simulator."""

import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import ttnn

from xbench import backends
from xbench.analysis.programs import OP_SUFFIX, Identity
from xbench.analysis.signatures import Signature
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import profiler
from xbench.errors import Invalid, PointFailure
from xbench.scripts.failures import let_go
from xbench.scripts.files import KernelFiles
from xbench.scripts.reading import only_program
from xbench.scripts.real.buffers import Blocks
from xbench.scripts.real.card_bench import CardBench, Given
from xbench.scripts.real.opened import RealDevices
from xbench.scripts.real.rebuilding import Rebuilder
from xbench.scripts.real.wrapping import Launch, Original, StockOp, Wrapper, trace_named
from xbench.scripts.recorder import Recorder

STOCK = "a stock op, which takes a ttnn with the device profiler and a launch outside any trace to time,"
UNREAD = "a program that xbench cannot read"
IN_A_TRACE = "It has no time: it was first launched into a trace. Launch it once before the capture."
BESIDE_OTHERS = "It has no time: with several sub-devices, it may wait for another program, and so cannot run alone."
_launched = ttnn._ttnn.get_device_operation_id  # ttnn numbers all that it launches


class CardWrapper(Wrapper):
    def __init__(self, settings: DeviceSettings, profile: bool, recorder: Recorder, files: KernelFiles) -> None:
        super().__init__(recorder, files)
        self._devices, self._rebuilder = RealDevices(settings, profile, recorder.limit), Rebuilder()
        self._emulator = cache(partial(backends.rehearsal_device, settings))
        self._blank: set[int] = set()
        self._accounted = _launched()

    def install(self) -> None:
        super().install()
        self._devices.install()

    def _catch_up(self) -> None:
        if self._accounted != _launched():
            self._accounted = _launched()
            self._now_or_in_trace(partial(self._recorder.untimed, STOCK))

    def _run_stock_op(self, op: StockOp, run: Callable[[], Any]) -> Any:
        opened = op.tensors[0].device() if op.tensors and self._capturing is None else None
        if (
            not opened
            or self._devices.runs_programs_at_once
            or not (device := self._devices.adopted(opened)).has_profiler
        ):
            return run()
        ttnn.ReadDeviceProfiler(opened)
        before, first, start = ttnn.get_latest_programs_perf_data(), _launched(), time.perf_counter()
        result = run()
        if self._accounted != first or not (count := _launched() - first):
            return result
        ttnn.synchronize_device(opened)
        host_us = (time.perf_counter() - start) * 1e6
        ttnn.ReadDeviceProfiler(opened)
        try:
            durations = profiler.durations_us(before, ttnn.get_latest_programs_perf_data(), host_us, count)
        except Invalid as doubt:
            self._recorder.note(f"{op.name} has no row: {doubt}.")
            return result
        self._accounted = _launched()
        shapes, forms = [list(each.shape) for each in op.operands], ", ".join(each.form for each in op.operands)
        for number, duration in enumerate(durations, 1):
            traits = {"launch": f"{number} of {count}", "tensors": forms, "arguments": op.arguments}
            identity = Identity([op.name + OP_SUFFIX], shapes, traits)
            signature = Signature([(each.shape, each.form) for each in op.operands])
            op.rows.append(self._recorder.profiled(identity, signature, op.name, duration, device.info))
        return result

    def _launch(self, launch: Launch) -> Any:
        try:
            return self._launch_and_record(launch)
        finally:
            self._accounted = _launched()

    def _launch_and_record(self, launch: Launch) -> Any:
        opened = launch.tensors[0].device()
        if (chips := opened.get_num_devices()) > 1:
            self._recorder.run.fail(Invalid.status, refusal := f"xbench runs one chip, and this mesh has {chips}")
            raise RuntimeError(refusal)
        device = self._devices.adopted(opened)
        try:
            with self._recorder.watching():
                call = launch.read(Blocks(opened, device.info), self._files, {})
        except PointFailure:
            result = launch.with_descriptor(launch.given)
            self._now_or_in_trace(partial(self._recorder.untimed, UNREAD))
            return result
        current = self._rebuilder.current(descriptor := only_program(launch.given), call)
        as_asked = partial(launch.with_descriptor, launch.given if current is descriptor else current)
        if self._capturing is not None or self._devices.runs_programs_at_once:
            result, why = as_asked(), IN_A_TRACE if self._capturing is not None else BESIDE_OTHERS
            self._now_or_in_trace(partial(self._recorder.unmeasured, call, device.info, why))
            return result
        results = []

        def launch_as_asked() -> None:
            with self._devices.counting_entries(opened, are_own=False):
                results.append(as_asked())

        own = Given(launch.tensors, current, launch_as_asked, self._blank)
        bench = CardBench(device, call, own, partial(self._emulator, device.info))
        try:
            with self._recorder.watching(), self._devices.counting_entries(opened, are_own=True):
                self._recorder.launch(bench)
        except PointFailure as failure:
            text = let_go(failure)
            raise (bench.error or RuntimeError(text)) from None
        finally:
            bench.error = None
        return results.pop()

    def _begin_trace_capture(self, original: Original, *args: Any, **keywords: Any) -> Any:
        trace = original(*args, **keywords)
        self._capturing = self._traces[repr(trace)] = []
        return trace

    def _end_trace_capture(self, original: Original, *args: Any, **keywords: Any) -> None:
        self._capturing = None
        original(*args, **keywords)

    def _execute_trace(self, original: Original, *args: Any, **keywords: Any) -> None:
        original(*args, **keywords)
        for record in self._traces.get(trace_named(args, keywords), ()):
            record()

    def _allocate(self, original: Original, *args: Any, **keywords: Any) -> Any:
        tensor = original(*args, **keywords)
        self._blank.add(tensor.tensor_id)
        return tensor
