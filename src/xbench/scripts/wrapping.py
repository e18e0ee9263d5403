"""Real ttnn, with the calls wrapped by which a script launches, captures traces and marks regions."""

import atexit
from collections.abc import Callable, Sequence
from functools import cache, partial
from types import ModuleType
from typing import Any

import ttnn
from wrapt import register_post_import_hook

from xbench import backends
from xbench.devices.settings import DeviceSettings
from xbench.errors import Invalid, PointFailure
from xbench.scripts.buffers import live_regions
from xbench.scripts.files import KernelFiles
from xbench.scripts.reading import only_program, read_call
from xbench.scripts.real_bench import Given, RealBench
from xbench.scripts.real_devices import Original, RealDevices, wrap
from xbench.scripts.rebuilding import Rebuilder
from xbench.scripts.recorder import Recorder

STOCK, UNREAD = "a stock op", "a program that xbench cannot read"
IN_A_TRACE = "It has no time: it was first launched into a trace. Launch it once before the capture."
BESIDE_OTHERS = "It has no time: with several sub-devices, it may wait for another program, and so cannot run alone."
DESCRIPTOR_KEYWORDS = ("program_descriptor", "mesh_program_descriptor")


class Wrapper:
    def __init__(self, settings: DeviceSettings, profile: bool, recorder: Recorder, files: KernelFiles) -> None:
        self._recorder, self._files = recorder, files
        self._devices, self._rebuilder = RealDevices(settings, profile, recorder.limit), Rebuilder()
        self._emulator = cache(partial(backends.rehearsal_device, settings))
        self._blank: set[int] = set()
        self._capturing: list[Callable[[], None]] | None = None
        self._traces: dict[str, list[Callable[[], None]]] = {}
        self._launched = ttnn._ttnn.get_device_operation_id()
        self._is_inside = False

    def install(self) -> None:
        # Or the audit hook would keep the device alive to the very end, which ttnn's bindings report as a leak.
        atexit.register(vars(self._recorder).clear)
        self._devices.install()
        for name in ("generic_op", "begin_trace_capture", "end_trace_capture", "execute_trace"):
            self._wrap(ttnn, name, getattr(self, f"_{name}"))
        for name in ("allocate_tensor_on_device", "empty", "empty_like"):
            self._wrap(ttnn, name, self._allocate)
        register_post_import_hook(lambda tracy: self._wrap(tracy, "signpost", self._signpost), "tracy")
        self._recorder.catch_up = self._count_stock_ops

    def _wrap(self, module: ModuleType, name: str, wrapper: Callable[..., Any]) -> None:
        def call(original: Original, *args: Any, **keywords: Any) -> Any:
            with self._recorder.turn:
                if self._is_inside:  # timing makes these calls too
                    return original(*args, **keywords)
                self._count_stock_ops()
                self._is_inside = True
                try:
                    return wrapper(original, *args, **keywords)
                finally:
                    self._is_inside, self._launched = False, ttnn._ttnn.get_device_operation_id()

        wrap(module, name, call)

    def _count_stock_ops(self) -> None:
        """ttnn numbers all that it launches."""
        if (launched := ttnn._ttnn.get_device_operation_id()) != self._launched:
            self._launched = launched
            self._now_or_in_trace(partial(self._recorder.untimed, STOCK))

    def _now_or_in_trace(self, record: Callable[[], None]) -> None:
        if self._capturing is None:
            record()
        else:
            self._capturing.append(record)

    def _generic_op(self, original: Original, io_tensors: Sequence[Any], *args: Any, **keywords: Any) -> Any:
        given = args[0] if args else next((keywords[name] for name in DESCRIPTOR_KEYWORDS if name in keywords), None)
        if not _is_launchable(io_tensors, given):
            return original(io_tensors, *args, **keywords)  # ttnn says what is wrong
        opened = io_tensors[0].device()
        if (chips := opened.get_num_devices()) > 1:
            self._recorder.run.fail(Invalid.status, refusal := f"xbench runs one chip, and this mesh has {chips}")
            raise RuntimeError(refusal)
        device = self._devices.adopted(opened)
        try:
            with self._recorder.watching():
                descriptor = only_program(given)
                call = read_call(io_tensors, descriptor, live_regions(opened, device.info), self._files)
        except PointFailure:
            result = original(io_tensors, *args, **keywords)
            self._now_or_in_trace(partial(self._recorder.untimed, UNREAD))
            return result
        current = self._rebuilder.current(descriptor, call)
        others = {name: value for name, value in keywords.items() if name not in DESCRIPTOR_KEYWORDS}
        launch = partial(original, io_tensors, given if current is descriptor else current, *args[1:], **others)
        if self._capturing is not None or self._devices.runs_programs_at_once:
            result, why = launch(), IN_A_TRACE if self._capturing is not None else BESIDE_OTHERS
            self._now_or_in_trace(partial(self._recorder.unmeasured, call, device.info, why))
            return result
        results = []

        def launch_as_asked() -> None:
            with self._devices.counting_entries(opened, are_own=False):
                results.append(launch())

        own = Given(io_tensors, current, launch_as_asked, self._blank)
        bench = RealBench(device, call, own, partial(self._emulator, device.info))
        try:
            with self._recorder.watching(), self._devices.counting_entries(opened, are_own=True):
                self._recorder.launch(bench)
        except PointFailure as failure:
            raise (bench.error or RuntimeError(str(failure))) from None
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
        for record in self._traces.get(repr(args[1] if args[1:] else keywords.get("trace_id")), ()):
            record()

    def _allocate(self, original: Original, *args: Any, **keywords: Any) -> Any:
        tensor = original(*args, **keywords)
        self._blank.add(tensor.tensor_id)
        return tensor

    def _signpost(self, original: Original, header: object, *args: Any, **keywords: Any) -> None:
        self._recorder.signpost(header)
        original(header, *args, **keywords)


def _is_launchable(tensors: Any, descriptor: Any) -> bool:
    return (
        isinstance(descriptor, ttnn.ProgramDescriptor | ttnn.MeshProgramDescriptor)
        and len(tensors) > 1
        and all(isinstance(each, ttnn.Tensor) and each.is_allocated() and each.device() for each in tensors)
    )
