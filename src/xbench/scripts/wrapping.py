"""Real ttnn, with the calls wrapped by which a script launches, captures traces and marks regions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial, wraps
from types import ModuleType
from typing import Any

import ttnn
from wrapt import register_post_import_hook

from xbench import backends
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import backend
from xbench.devices.ttnn.device import TtnnDevice
from xbench.errors import PointFailure
from xbench.scripts.buffers import live_regions
from xbench.scripts.files import KernelFiles
from xbench.scripts.reading import only_program, read_call
from xbench.scripts.real_bench import Given, RealBench
from xbench.scripts.recorder import Recorder

STOCK, UNREAD = "a stock op", "a program that xbench cannot read"
Original = Callable[..., Any]


class Wrapper:
    def __init__(self, settings: DeviceSettings, profile: bool, recorder: Recorder, files: KernelFiles) -> None:
        self._settings, self._profile, self._recorder, self._files = settings, profile, recorder, files
        self._adopted: tuple[int, TtnnDevice] | None = None
        self._emulator = cache(partial(backends.rehearsal_device, settings))
        self._blank: set[int] = set()
        self._capturing: list[Callable[[], None]] | None = None
        self._traces: dict[str, list[Callable[[], None]]] = {}
        self._launched = ttnn._ttnn.get_device_operation_id()
        self._is_inside = False

    def install(self) -> None:
        for name in ("generic_op", "begin_trace_capture", "end_trace_capture", "execute_trace"):
            self._wrap(ttnn, name, getattr(self, f"_{name}"))
        for name in ("allocate_tensor_on_device", "empty", "empty_like"):
            self._wrap(ttnn, name, self._allocate)
        register_post_import_hook(lambda tracy: self._wrap(tracy, "signpost", self._signpost), "tracy")
        self._recorder.catch_up = self._count_stock_ops

    def _wrap(self, module: ModuleType, name: str, wrapper: Callable[..., Any]) -> None:
        original = getattr(module, name)

        @wraps(original, updated=())
        def call(*args: Any, **keywords: Any) -> Any:
            if self._is_inside:  # timing makes these calls too
                return original(*args, **keywords)
            with self._inside():
                return wrapper(original, *args, **keywords)

        setattr(module, name, call)

    @contextmanager
    def _inside(self) -> Iterator[None]:
        with self._recorder.turn:
            self._count_stock_ops()
            self._is_inside = True
            try:
                yield
            finally:
                self._is_inside, self._launched = False, ttnn._ttnn.get_device_operation_id()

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
        given = args[0] if args else keywords.get("program_descriptor") or keywords.get("mesh_program_descriptor")
        launch, results = partial(original, io_tensors, *args, **keywords), list[Any]()
        if not _is_launchable(io_tensors, given):
            return launch()  # ttnn says what is wrong
        opened = io_tensors[0].device()
        if not self._adopted or self._adopted[0] != opened.id():
            self._adopted = opened.id(), backend.adopt(opened, self._settings, self._profile)
        device = self._adopted[1]
        try:
            with self._recorder.watching():
                descriptor = only_program(given)
                call = read_call(io_tensors, descriptor, live_regions(opened, device.info), self._files)
        except PointFailure:
            result = launch()
            self._now_or_in_trace(partial(self._recorder.untimed, UNREAD))
            return result
        own = Given(io_tensors, descriptor, lambda: results.append(launch()), self._blank)
        bench = RealBench(device, call, own, partial(self._emulator, device.info))
        if self._capturing is not None:
            self._capturing.append(partial(self._recorder.replayed, call, device.info))
            return launch()
        try:
            with self._recorder.watching():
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
