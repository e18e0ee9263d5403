"""The calls of real ttnn that xbench must see on any device: ops, traces, allocations and the marks of regions."""

import atexit
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from typing import Any, NamedTuple

import ttnn
from wrapt import register_post_import_hook

from xbench.digests import digest_of
from xbench.scripts.files import KernelFiles
from xbench.scripts.reading import Call, Operand, only_program, read_operand
from xbench.scripts.real.buffers import Blocks, Place
from xbench.scripts.real.tensors import logical_values, on_device
from xbench.scripts.recorder import Recorder
from xbench.scripts.regions import read_with_regions
from xbench.scripts.run import Row

Original = Callable[..., Any]
DESCRIPTOR_KEYWORDS = ("program_descriptor", "mesh_program_descriptor")
ADDRESS = re.compile(r" at 0x\w+")
OPERATION_CLASSES = (ttnn.decorators.FastOperation, ttnn.decorators.Operation)


def wrap(owner: object, name: str, wrapper: Callable[..., Any]) -> None:
    """`wrapper` gets the original, and then its arguments."""
    original = getattr(owner, name)
    atexit.register(setattr, owner, name, original)
    setattr(owner, name, wraps(original, updated=())(lambda *args, **keywords: wrapper(original, *args, **keywords)))


def wrap_opening(wrapper: Callable[..., Any]) -> None:
    native = ttnn._ttnn
    for owner in (ttnn, ttnn.device, native.device):
        wrap(owner, "open_device", wrapper)
    wrap(native.device, "CreateDevice", wrapper)
    wrap(native.device, "CreateDevices", wrapper)
    wrap(native.multi_device, "open_mesh_device", wrapper)


class StockOp(NamedTuple):
    """The outermost one that is running."""

    name: str
    tensors: list[ttnn.Tensor]
    operands: tuple[Operand, ...]
    rows: list[Row]  # of its launches so far
    given: tuple[object, ...]

    @property
    def arguments(self) -> str:
        """A hash of those that are no tensors, by which a card's launches are told apart."""
        return digest_of(*(ADDRESS.sub("", repr(each)) for each in self.given if next(on_device(each), None) is None))[
            :6
        ]


class Launch(NamedTuple):
    """A call of generic_op, which can be made with another descriptor."""

    tensors: Sequence[ttnn.Tensor]
    given: Any
    with_descriptor: Callable[[Any], Any]

    def read(self, blocks: Blocks, files: KernelFiles, names: Mapping[Place, str]) -> Call:
        return read_with_regions(self.tensors, only_program(self.given), partial(blocks.regions, names=names), files)


class Wrapper(ABC):
    def __init__(self, recorder: Recorder, files: KernelFiles) -> None:
        self._recorder, self._files = recorder, files
        self._op: StockOp | None = None
        self._capturing: list[Callable[[], object]] | None = None
        self._traces: dict[str, list[Callable[[], object]]] = {}
        self._of_ops: dict[str, Callable[..., Any]] = {}
        self._is_inside = False

    def install(self) -> None:
        # Or the audit hook would keep the device alive to the very end, which ttnn's bindings report as a leak.
        atexit.register(vars(self._recorder).clear)
        for kind in OPERATION_CLASSES:
            wrap(kind, "__call__", self._operation)
        for name in ("generic_op", "begin_trace_capture", "end_trace_capture", "execute_trace"):
            self._intercept(ttnn, name, getattr(self, f"_{name}"))
        for name in ("allocate_tensor_on_device", "empty", "empty_like"):
            self._intercept(ttnn, name, self._allocate)
        register_post_import_hook(lambda tracy: self._intercept(tracy, "signpost", self._signpost), "tracy")
        self._recorder.catch_up = self._catch_up

    @abstractmethod
    def _catch_up(self) -> None:
        """Accounts for what has been launched unseen."""

    @abstractmethod
    def _launch(self, launch: Launch) -> Any: ...

    @abstractmethod
    def _run_stock_op(self, op: StockOp, run: Callable[[], Any]) -> Any: ...

    @abstractmethod
    def _allocate(self, original: Original, *args: Any, **keywords: Any) -> Any: ...

    @abstractmethod
    def _begin_trace_capture(self, original: Original, *args: Any, **keywords: Any) -> Any: ...

    @abstractmethod
    def _end_trace_capture(self, original: Original, *args: Any, **keywords: Any) -> None: ...

    @abstractmethod
    def _execute_trace(self, original: Original, *args: Any, **keywords: Any) -> None: ...

    def _intercept(self, owner: object, name: str, handler: Callable[..., Any]) -> None:
        """What the handler itself calls is not intercepted. An op stays the object that it is."""
        if isinstance(original := getattr(owner, name), OPERATION_CLASSES):
            self._of_ops[original.python_fully_qualified_name] = handler
        else:
            wrap(owner, name, partial(self._handle, handler))

    def _handle(self, handler: Callable[..., Any], original: Original, *args: Any, **keywords: Any) -> Any:
        with self._recorder.turn:
            if self._is_inside:
                return original(*args, **keywords)
            self._catch_up()
            self._is_inside = True
            try:
                return handler(original, *args, **keywords)
            finally:
                self._is_inside = False

    def _operation(self, original: Original, operation: Any, /, *args: Any, **keywords: Any) -> Any:
        name, run = operation.python_fully_qualified_name, partial(original, operation)
        if name in self._of_ops:
            return self._handle(self._of_ops[name], run, *args, **keywords)
        with self._recorder.turn:
            if self._is_inside or self._op:
                return run(*args, **keywords)
            self._catch_up()
            tensors = list(on_device((args, keywords)))
            self._op = op = StockOp(name, tensors, tuple(map(read_operand, tensors)), [], (*args, *keywords.items()))
            try:
                result = self._run_stock_op(op, partial(run, *args, **keywords))
                if op.rows and op.rows[-1].launches == 1:
                    results = list(on_device(result))
                    op.rows[-1].ends_with([*map(logical_values, results)], [*map(read_operand, results)])
            finally:
                self._op = None
            return result

    def _generic_op(self, original: Original, io_tensors: Sequence[Any], *args: Any, **keywords: Any) -> Any:
        given = args[0] if args else next((keywords[name] for name in DESCRIPTOR_KEYWORDS if name in keywords), None)
        is_descriptor = isinstance(given, ttnn.ProgramDescriptor | ttnn.MeshProgramDescriptor)
        if not is_descriptor or not 1 < len(io_tensors) == len(list(on_device(io_tensors))):
            return original(io_tensors, *args, **keywords)  # ttnn says what is wrong
        others = {name: value for name, value in keywords.items() if name not in DESCRIPTOR_KEYWORDS}
        return self._launch(Launch(io_tensors, given, lambda it: original(io_tensors, it, *args[1:], **others)))

    def _now_or_in_trace(self, record: Callable[[], object]) -> None:
        if self._capturing is None:
            record()
        else:
            self._capturing.append(record)

    def _signpost(self, original: Original, header: object, *args: Any, **keywords: Any) -> None:
        self._recorder.signpost(header)
        original(header, *args, **keywords)


def trace_named(args: Sequence[Any], keywords: Mapping[str, Any]) -> str:
    return repr(args[1] if args[1:] else keywords.get("trace_id"))
