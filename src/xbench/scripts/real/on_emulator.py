"""A script's launches on the emulator, under real ttnn."""

import itertools
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import Any

import ttnn

from xbench.devices.ttnn.descriptors import SourceType, copy_of
from xbench.devices.ttnn.failures import BACKTRACE
from xbench.digests import digest_of
from xbench.emu.host.builds import read_command
from xbench.emu.host.launches import Started
from xbench.errors import Invalid, PointFailure, Refused
from xbench.hardware.banks import spread
from xbench.hardware.device_info import Placement
from xbench.inputs.watcher import is_users
from xbench.scripts import modelled_profiler
from xbench.scripts.bench import EmulatedBench, StockBench
from xbench.scripts.failures import let_go
from xbench.scripts.files import KernelFiles
from xbench.scripts.reading import Call, Names, Region, only_program, read_operand
from xbench.scripts.real.bridge import Bridge
from xbench.scripts.real.buffers import Blocks, Place
from xbench.scripts.real.stock import UNNAMED, StockCalls
from xbench.scripts.real.tensors import on_device, spec_of
from xbench.scripts.real.wrapping import Launch, Original, StockOp, Wrapper, trace_named, wrap, wrap_opening
from xbench.scripts.recorder import Recorder
from xbench.scripts.regions import as_bytes

_KERNEL_NUMBER = "XBENCH_KERNEL"
# Those that can launch a program, or show a tensor's values, and are no ops.
_TENSOR_METHODS = ("cpu", "to", "reshape", "to_torch", "to_numpy", "to_list", "item")


class EmulatorWrapper(Wrapper):
    def __init__(self, bridge: Bridge, recorder: Recorder, files: KernelFiles) -> None:
        super().__init__(recorder, files)
        self._bridge, self._stock = bridge, StockCalls(bridge, files)
        bridge.on_launch = self._launch_stock
        self._profiler: modelled_profiler.Profiler | None = None
        self._lines: dict[int, str] = {}  # where each tensor was made, by its id
        self._opt_level = cache(self._read_opt_level)
        self._trace_ids = itertools.count()
        self._blocks: Blocks | None = None

    def install(self) -> None:
        super().install()
        wrap_opening(self._open)
        for name in _TENSOR_METHODS:
            wrap(ttnn.Tensor, name, self._tensor_method)
        for owner in (ttnn, ttnn.device):
            for name in ("synchronize_device", "ReadDeviceProfiler", "close_device", "is_trace_capture_active"):
                if hasattr(owner, name):
                    self._intercept(owner, name, getattr(self, f"_{name.lower()}"))
        self._intercept(ttnn, "close_mesh_device", self._close_device)
        self._intercept(ttnn, "release_trace", self._release_trace)
        for owner in (ttnn, ttnn.profiler):
            self._intercept(owner, "get_latest_programs_perf_data", lambda _: self._perf_data(slice(-1, None)))
            self._intercept(owner, "get_all_programs_perf_data", lambda _: self._perf_data(slice(None)))

    def _open(self, original: Original, *args: Any, **keywords: Any) -> Any:
        """Every `device_id` is the one chip."""
        name, shape = original.__name__, keywords.get("mesh_shape")
        chips = len(args[0]) if name == "CreateDevices" else shape.mesh_size() if shape else 1
        if chips > 1:
            self._recorder.run.fail(Invalid.status, refusal := f"the emulator is one chip, and this mesh has {chips}")
            raise RuntimeError(refusal)
        if name == "open_mesh_device":
            keywords["physical_device_ids"] = []
        elif args:
            args = ([0] if name == "CreateDevices" else 0, *args[1:])
        else:
            keywords["device_id"] = 0
        earlier = getattr(self._bridge, "emulator", None)
        opened = self._bridge.open(original, *args, **keywords)
        if self._bridge.emulator is not earlier:
            self._profiler, self._stock.earlier = modelled_profiler.Profiler(self._bridge.emulator.info), []
        return opened

    def _close_device(self, original: Original, *args: Any, **keywords: Any) -> None:
        if self._profiler and self._profiler.unread:  # ttnn reads what is left as it closes
            self._profiler.read()
        self._capturing, self._traces, self._blocks = None, {}, None
        original(*args, **keywords)

    def _catch_up(self) -> None:
        with _as_ttnn_would():
            self._bridge.settle()

    def _run_stock_op(self, op: StockOp, run: Callable[[], Any]) -> Any:
        self._stock.earlier = [region for tensor in op.tensors if (region := self._region_of(tensor, "given"))]
        with self._refusing_in_capture():
            try:
                result = run()
            finally:
                self._catch_up()
        return self._named(result)

    def _tensor_method(self, original: Original, *args: Any, **keywords: Any) -> Any:
        with self._recorder.turn:
            if self._is_inside or self._op:
                return original(*args, **keywords)
            with self._refusing_in_capture():
                result = original(*args, **keywords)
                self._catch_up()
            return self._named(result)

    def _launch_stock(self, started: Sequence[Started]) -> None:
        op = self._op
        with self._recorder.watching():
            call = self._stock.read(started, op.name if op else UNNAMED, op.operands if op else ())
        if self._capturing is None and op:
            op.rows.append(self._run(StockBench, call))
        else:
            self._now_or_in_trace(partial(self._run, StockBench, call))

    def _run(self, kind: type[EmulatedBench], call: Call) -> Any:
        with self._recorder.watching():
            return self._recorder.launch(kind(self._bridge.emulator, call, self._profiler))

    def _launch(self, launch: Launch) -> Any:
        """ttnn judges the program, and then the emulator runs the descriptor itself, as it does for the look-alike."""
        with _as_ttnn_would():
            names, taken = dict[Place, str](), Names()
            for tensor in launch.tensors:
                if (place := read_operand(tensor).place) not in names:
                    names[place] = taken.unique(self._lines.get(tensor.tensor_id, "operand"))
            with self._recorder.watching():
                call = self._exactly(launch.read(self._blocks_with(launch.tensors), self._files, names), launch)
            with self._refusing_in_capture():
                result, call = self._judged_by_ttnn(launch, call)
            self._now_or_in_trace(partial(self._run, EmulatedBench, call))
        return result

    def _exactly(self, call: Call, launch: Launch) -> Call:
        """The allocator gives one size for all banks. An operand says which of those bytes are its own."""
        regions, operands = {region.place: region for region in call.regions}, []
        for operand, tensor in zip(call.operands, launch.tensors, strict=True):
            block = regions[operand.place]
            exact = self._region_of(tensor, block.spec.name)
            regions[operand.place] = exact._replace(placement=block.placement) if exact else block
            operands.append(operand._replace(is_laid_out=exact is not None))
        return call._replace(regions=list(regions.values()), operands=tuple(operands))

    def _judged_by_ttnn(self, launch: Launch, call: Call) -> tuple[Any, Call]:
        """It gets kernels with no code, whose paths and defines could not trip its shell."""
        twin = copy_of(only_program(launch.given))
        key = digest_of(
            *((kernel.digest, kernel.defines, kernel.named_args, kernel.config) for kernel in call.program.kernels)
        )
        for number, kernel in enumerate(twin.kernels):
            kernel.kernel_source, kernel.source_type = f"// {key}\nvoid kernel_main() {{}}", SourceType.SOURCE_CODE
            kernel.defines, kernel.named_compile_time_args = [(_KERNEL_NUMBER, str(number))], []
            if hasattr(kernel, "compiler_include_paths"):
                kernel.compiler_include_paths = []
        folders: set[bytes] = set()
        bridge = self._bridge
        bridge.wants_blocks, bridge.on_launch = (
            False,
            lambda started: folders.update(name for each in started for _, name in each.build_folders()),
        )
        try:
            result = launch.with_descriptor(twin)
            bridge.settle()
        except RuntimeError as error:
            self._explain(error, call)
            raise
        finally:
            bridge.wants_blocks, bridge.on_launch = True, self._launch_stock
        # ttnn takes a kernel's opt_level, and only its compiler hears of it again.
        levels = dict(map(self._opt_level, folders))
        numbers = [number for number, kernel in enumerate(twin.kernels) if kernel.core_ranges.num_cores()]
        kernels = tuple(
            replace(kernel, opt_level=levels[number]) if levels.get(number) else kernel
            for number, kernel in zip(numbers, call.program.kernels, strict=True)
        )
        return result, call._replace(program=replace(call.program, kernels=kernels))

    def _explain(self, error: RuntimeError, call: Call) -> None:
        """Raises ttnn's own words with xbench's reason after them, if xbench refuses the program too."""
        emulator, words = self._bridge.emulator, BACKTRACE.split(str(error))[0].strip()
        try:
            emulator.check(call.program, call.regions)
        except Refused as refusal:
            with self._recorder.watching():
                raise Refused(words, refusal.explanation) from None

    def _read_opt_level(self, name: bytes) -> tuple[int, Any]:
        macros, level, _ = read_command(self._bridge.folder_of(name))
        return int(macros[_KERNEL_NUMBER]), level

    def _region_of(self, tensor: ttnn.Tensor, name: str) -> Region | None:
        if (spec := spec_of(tensor, name)) is None:
            return None
        return Region(spec, Placement(tensor.buffer_address(), (), spread(spec, self._bridge.emulator.info).bank_bytes))

    def _blocks_with(self, tensors: Iterable[ttnn.Tensor]) -> Blocks:
        if self._blocks is None:
            self._blocks = Blocks(self._bridge.device, self._bridge.emulator.info)
        else:
            self._blocks.catch_up(filter(None, (self._region_of(each, "new") for each in tensors)))
        return self._blocks

    def _allocate(self, original: Original, *args: Any, **keywords: Any) -> Any:
        """Where a card leaves old data, on which a kernel that writes nothing could pass."""
        tensor = original(*args, **keywords)
        emulator = self._bridge.emulator
        for each in on_device(tensor):
            (kind, address), known = read_operand(each).place, self._region_of(each, "new")
            span = (
                (address, address + known.placement.bank_bytes)
                if known and not known.spec.sharding
                else Blocks(self._bridge.device, emulator.info).holder(kind, address)
            )
            if span and span[0] < span[1]:
                spec, placement = as_bytes(kind, span, emulator.info)
                emulator.memory.hold([spec], {spec.name: placement})
                emulator.memory.poison(spec.name)
        return self._named(tensor)

    def _named(self, result: Any) -> Any:
        """Messages name a tensor by where the script made it."""
        frame = sys._getframe()
        while frame.f_back and not is_users(frame.f_code.co_filename):
            frame = frame.f_back
        for tensor in on_device(result):
            self._lines.setdefault(tensor.tensor_id, f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}")
        return result

    # Slow dispatch has no traces, so the launches are kept here.

    def _begin_trace_capture(self, original: Original, *args: Any, **keywords: Any) -> Any:
        self._refuse_in_capture("Another capture is")
        trace = ttnn.MeshTraceId(next(self._trace_ids))
        self._capturing = self._traces[repr(trace)] = []
        return trace

    def _end_trace_capture(self, original: Original, *args: Any, **keywords: Any) -> None:
        if self._capturing is None or self._capturing is not self._traces.get(trace_named(args, keywords)):
            raise RuntimeError(f"{trace_named(args, keywords)} is not being captured")
        self._capturing = None

    def _execute_trace(self, original: Original, *args: Any, **keywords: Any) -> None:
        self._refuse_in_capture("Replays are")
        if (name := trace_named(args, keywords)) not in self._traces:
            raise RuntimeError(f"There is no {name}: it was never captured, or has been released")
        with _as_ttnn_would():
            for run in self._traces[name]:
                run()

    def _release_trace(self, original: Original, *args: Any, **keywords: Any) -> None:
        self._traces.pop(trace_named(args, keywords), None)

    def _is_trace_capture_active(self, original: Original, *args: Any, **keywords: Any) -> bool:
        return self._capturing is not None

    def _synchronize_device(self, original: Original, *args: Any, **keywords: Any) -> None:
        self._refuse_in_capture("Synchronization is")
        original(*args, **keywords)

    def _refuse_in_capture(self, what: str) -> None:
        if self._capturing is not None:
            raise RuntimeError(f"{what} not supported during trace capture")

    @contextmanager
    def _refusing_in_capture(self) -> Iterator[None]:
        """What a card refuses."""
        if self._capturing is None:
            yield
            return
        device, transfers = self._bridge.device, self._bridge.transfers
        programs = device.num_program_cache_entries()
        yield
        if self._bridge.transfers != transfers:
            self._refuse_in_capture("Reads and writes are")
        if device.num_program_cache_entries() != programs:
            self._refuse_in_capture("Loading a program that has not run before is")

    def _readdeviceprofiler(self, original: Original, *args: Any, **keywords: Any) -> None:
        if self._profiler and modelled_profiler.is_on():
            self._recorder.note(modelled_profiler.NOTE)
            self._profiler.read()

    def _perf_data(self, reads: slice) -> dict[int, list[Any]]:
        return modelled_profiler.perf_data(self._profiler.reads[reads] if self._profiler else [])


@contextmanager
def _as_ttnn_would() -> Iterator[None]:
    try:
        yield
    except PointFailure as failure:
        raise RuntimeError(let_go(failure)) from None
