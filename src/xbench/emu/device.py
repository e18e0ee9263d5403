"""The emulator behind the Device protocol."""

import functools
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from xbench.devices.base import Observations, Op, Timing, TimingRequest, median_of_draws
from xbench.emu import _core, hints, long_launches
from xbench.emu.ablation import Free
from xbench.emu.card_notes import card_notes
from xbench.emu.diagnostics import Narrator
from xbench.emu.init_probe import InitProbe, Settings
from xbench.emu.memory import EmulatedMemory
from xbench.emu.model import dispatch
from xbench.emu.model.chip import Chip
from xbench.emu.model.vector import vector_counters
from xbench.emu.toolchain import Binary, build_all
from xbench.emu.toolchain.tt_metal import TtMetal, find
from xbench.emu.waivers import check_bits
from xbench.emu.what_if import Change, changes
from xbench.errors import Hang, Invalid, PointFailure, Refused
from xbench.hardware import ttnn_words
from xbench.hardware.arrays import POISON_WORD
from xbench.hardware.banks import l1_banks
from xbench.hardware.device_info import DeviceInfo, Placement
from xbench.hardware.dtypes import DTYPES
from xbench.hardware.l1 import cb_addresses
from xbench.hardware.program import DataMovement, Kernel, Program
from xbench.hardware.tensors import Core, TensorSpec

PROCESSORS = ("brisc", "ncrisc", "trisc")  # as abi.h numbers them
# Decoded binaries to keep: those of a model's layer.
KEPT_IMAGES = 256
# More would only wait for the simulation, which has one to itself.
MOST_THREADS = 8
# A launch that a change makes this many times as long is taken never to end.
ENDLESS = 10
# In cycles.
LONGEST_INIT = 1_000_000
# Where random waits are more than this share of a launch, one draw of them says too little.
RANDOM_SHARE, DRAWS = 0.05, 5
RANDOM_NOTE = (
    f"Multicasts contend for links, and retry after random waits. The time is the median of {DRAWS} draws of those, "
    "and an unrelated change can still move it by several percent."
)

# Runs a stock op on the point's tensors, and times it if there is a request.
RunOp = Callable[["Emulator", Op, TimingRequest | None], Timing]


class _NoFigure(Exception):
    """Says why a change to the model gives no time."""


class _Run(NamedTuple):
    core: Any  # the core's own record of it
    narrator: Narrator
    cycles: int
    observations: Observations


class _Variations:
    def __init__(
        self, narrator: Narrator, run: Any, memory: EmulatedMemory, cycles: int, draws: int, vary: Callable[..., int]
    ) -> None:
        self._suspects, self._strays = run.suspects() if _poisons(narrator.program) else (), _stray_reads(run)
        self.unwritten_reads, self.cycles, self.draws = len(self._suspects), cycles, draws
        self.stray_reads = [narrator.finding(each.finding, each.check) for each in self._strays]
        self._narrator, self._memory, self._vary = narrator, memory, vary
        self.hints: Callable[[], list[str]] = functools.partial(hints.explain, narrator, run.hints())

    def load(self) -> dispatch.Load:
        sizes = [[len(binary.code) for binary in threads] for threads in self._narrator.binaries]
        return dispatch.load_of(self._narrator.program, sizes)

    def describe(self, read: int) -> str:
        return self._narrator.finding(self._suspects[read].finding, "unwritten")

    def refill(self, reads: Sequence[int]) -> None:
        self._vary(refilled=[self._suspects[read] for read in reads])

    def garble(self, reads: Sequence[int]) -> None:
        self._vary(garbled=[self._strays[read] for read in reads])

    def tensors(self) -> dict[str, np.ndarray]:
        return {f"the tensor '{name}'": self._memory.read(name) for name in self._memory.specs}

    def shake(self, seed: int) -> None:
        self._vary(shake=seed)

    def redraw(self, draw: int) -> int:
        return self._vary(draw=draw)


class Emulator:
    def __init__(
        self,
        chip: Chip,
        info: DeviceInfo,
        unchecked: frozenset[str] = frozenset(),
        epochs: Mapping[Core, int] | None = None,
        tt_metal: TtMetal | None = None,
        run_op: RunOp | None = None,
        threads: int | None = None,
    ) -> None:
        """`epochs` gives what cores' wall clocks read as a launch starts, where that is not zero."""
        self.info = info
        self._chip = chip
        self._tt_metal, self._run_op = tt_metal or find(None), run_op
        self.stock_tree = self._tt_metal  # for the kernels of stock ops, which need their own ttnn's headers
        self._unchecked, self._checks_off = unchecked, check_bits(unchecked)
        self._threads = threads or min(len(os.sched_getaffinity(0)), MOST_THREADS)
        self._machine = self._new_machine(chip)
        self._image = functools.lru_cache(KEPT_IMAGES)(functools.partial(_decode, chip.to_core()))
        self._shelf, self.plays = _core.Shelf(), 0
        self.op_in_hand: str | None = None  # a script's name for what is being launched
        self.set_clocks(epochs or {})
        self.allocate([])

    def set_clocks(self, epochs: Mapping[Core, int]) -> None:
        self._epochs = epochs
        for core, epoch in epochs.items():
            self._machine.set_clock_epoch(*self._numbers("a clock", [core]), epoch)

    def clock_offsets(self, cores: Sequence[Core]) -> np.ndarray:
        return np.array([self._epochs.get(core, 0) - self._epochs.get(cores[0], 0) for core in cores], np.int64)

    def allocate(self, specs: Sequence[TensorSpec]) -> EmulatedMemory:
        self.memory = EmulatedMemory(self._machine, self.info, specs)
        return self.memory

    def launch(self, program: Program | Op, record: bool = False) -> Observations:
        if isinstance(program, Op):
            assert self._run_op
            return self._run_op(self, program, None).observations
        return self._run(program, record).observations

    def repeat(self, program: Program) -> tuple[str, ...]:
        """A launch that needs no time, so that a tape of an earlier one may do its work. Gives its notes."""
        narrator = self._narrator(program)
        run = self._execute(narrator, _core.Launch(), prints=True, shelf=self._shelf)
        self.plays += run.is_played()
        return () if run.is_played() else tuple(narrator.notes(run.notes(), self._machine.printed()))

    def time(self, program: Program | Op, baseline: Program | Op | None, request: TimingRequest) -> Timing:
        """One sample, since every run from the same memory takes the same modelled time."""
        of_baseline = self.time(baseline, None, replace(request, profile=False, checked=None)) if baseline else None
        timing = self._time_alone(program, request)
        if of_baseline and not of_baseline.samples_us:
            return replace(of_baseline, has_relaunched=timing.has_relaunched)
        return replace(timing, baseline_samples_us=of_baseline.samples_us if of_baseline else ())

    def _time_alone(self, program: Program | Op, request: TimingRequest) -> Timing:
        if isinstance(program, Op):
            assert self._run_op
            request.restore()
            return self._run_op(self, program, request)
        if request.profile:
            observed = self._profiled(program, request)
        else:
            observed = request.checked or self._again(program, request).observations
        has_relaunched = observed is not request.checked
        assert isinstance(observed.variations, _Variations)
        time_us, costs = self._time_us(observed, request), dispatch.costs_of(self.info.arch)
        launch = dispatch.dispatched(observed.variations.load(), time_us, costs, self.info.clock_mhz)
        return Timing("model", (time_us,), (), observed, False, has_relaunched, (launch,))

    def check(self, program: Program, tensors: Sequence[tuple[TensorSpec, Placement]]) -> None:
        """Raises Invalid if the program does not fit the chip, beside these tensors."""
        program.check()
        for kernel in program.kernels:
            self._numbers(f"kernel '{kernel.name}'", kernel.cores)
        for cb in program.cbs:
            self._numbers(f"CB '{cb.name}'", cb.cores, is_cb=True)
        cb_addresses(program, self.info, [spec for spec, _ in tensors], {spec.name: at for spec, at in tensors})

    def recording(self) -> tuple[Sequence[Any], Sequence[Any], Sequence[bytes]]:
        """The last run's processors and, if it was recorded, its spans and their names."""
        spans, names, _ = self._machine.timeline()
        return self._machine.processor_totals(), spans, names

    def connect(self, link: Any, on_first_go: Callable[[], None], on_due: Callable[[], None]) -> None:
        """Gives the host its memory."""
        link.attach(self._machine, self.info.cb_base, on_first_go, on_due)

    def close(self) -> None:
        """The emulator holds nothing but memory."""

    @property
    def instructions(self) -> int:
        """How many the last run executed."""
        return int(self._machine.instructions())

    def _new_machine(self, chip: Chip) -> Any:
        banks = self._numbers("an L1 bank", l1_banks(self.info))
        return _core.Machine(chip.to_core(), banks, self.info.cb_base, POISON_WORD, self._threads)

    def _again(self, program: Program, request: TimingRequest) -> _Run:
        request.restore()
        return self._run(program)

    def _time_us(self, observed: Observations, request: TimingRequest) -> float:
        variations = observed.variations
        assert variations

        def redraw(draw: int) -> int:
            request.restore()
            return variations.redraw(draw)

        return median_of_draws(variations.cycles, [variations], redraw) / self.info.clock_mhz

    def _profiled(self, program: Program, request: TimingRequest) -> Observations:
        from xbench.emu.profile import profile

        request.restore()
        before = self._new_machine(self._chip)
        before.copy_tensors(self._machine)
        run = self._run(program, record=True, prints=request.checked is None)
        deadline = time.monotonic() + request.what_if_s
        what_if, notes, known = [], [], dict[Free, int]()
        timeline = self._machine.timeline()
        for change in changes(self._machine, run.core, timeline, self._chip, run.narrator):
            try:
                # Of two stages, one alone is the other one free.
                if change.kind != "stage" or change.free not in known:
                    known[change.free] = self._cycles_after(change, run, before, deadline)
                what_if.append({"change": change.name, "kind": change.kind, "cycles": known[change.free]})
            except _NoFigure as reason:
                notes.append(f"The profile has no time with {change.name}: {reason}.")
        observed = profile(
            self._machine, run.core, timeline, self._chip, run.narrator, run.observations, what_if, request.file_stem
        )
        return replace(observed | Observations(notes=tuple(notes)), variations=run.observations.variations)

    def _cycles_after(self, change: Change, run: _Run, before: Any, deadline: float) -> int:
        """On a machine of its own, so that the point's tensors stay as its real launch left them."""
        machine = self._new_machine(change.chip)
        machine.copy_tensors(before)
        # Kernels may have a CB's depth built in, which the checks then show.
        off = self._checks_off if change.program is not run.narrator.program else check_bits(frozenset(_core.CHECKS))
        launch = _core.Launch()
        try:
            self._describe(change.program, run.narrator.binaries, launch)
        except Invalid:
            raise _NoFigure("that does not fit L1") from None
        change.free.apply(launch, run.narrator)
        changed = self._start(machine, launch, off, run.narrator)
        while (status := changed.advance()) is _core.Status.RUNNING and machine.cycles() < ENDLESS * run.cycles:
            if time.monotonic() > deadline:
                raise _NoFigure("such figures may take only a quarter of `timeout`")
        if status is not _core.Status.FINISHED:
            raise _NoFigure("the kernels would have to change too")
        return int(machine.cycles())

    def _narrator(self, program: Program) -> Narrator:
        program.check()
        tree = self.stock_tree if program.kernels[0].preamble else self._tt_metal
        return Narrator(program, build_all(program, self.info, tree), self.info, tree)

    def _run(self, program: Program, record: bool = False, prints: bool = True) -> _Run:
        machine, narrator, launch = self._machine, self._narrator(program), _core.Launch()
        launch.record_timeline = record
        run = self._execute(narrator, launch, prints)
        dram_read, dram_write, *_ = machine.traffic()
        counters = {
            "dram_read_bytes": dram_read,
            "dram_write_bytes": dram_write,
            **vector_counters(machine.vector_instructions()),
        }
        draws = DRAWS if machine.backed_off() > RANDOM_SHARE * machine.cycles() else 1
        notes = (
            *self._chip.notes,
            *card_notes(narrator, self._unchecked),
            *narrator.notes(run.notes(), machine.printed()),
            *([RANDOM_NOTE] if draws > 1 else []),
        )
        vary = functools.partial(self._vary, narrator)
        variations = _Variations(narrator, run, self.memory, machine.cycles(), draws, vary)
        return _Run(run, narrator, machine.cycles(), Observations(counters, notes=notes, variations=variations))

    def _vary(
        self,
        narrator: Narrator,
        shake: int | None = None,
        refilled: Sequence[Any] = (),
        garbled: Sequence[Any] = (),
        draw: int = 0,
    ) -> int:
        launch = _core.Launch()
        launch.shake, launch.draw = shake, draw
        for suspect in refilled:
            launch.refill(suspect)
        for read in garbled:
            launch.garble(read)
        self._execute(narrator, launch, prints=False)
        return int(self._machine.cycles())

    def _execute(self, narrator: Narrator, launch: Any, prints: bool, shelf: Any = None) -> Any:
        self._describe(narrator.program, narrator.binaries, launch)
        run = self._start(self._machine, launch, self._checks_off, narrator, shelf)
        watch = long_launches.Watch(
            self.op_in_hand, lambda: None if run.is_played() else self._machine.cycles() / self.info.clock_mhz
        )
        try:
            # Signal handlers, the runner's timeout among them, run between these calls.
            while (status := run.advance()) is _core.Status.RUNNING:
                watch.look()
                if prints:
                    self._print(narrator)
        except Hang as timeout:
            raise narrator.timed_out(timeout, self._machine.cycles(), run.activities()) from None
        finally:
            run.stop()
            if prints:
                self._print(narrator, last=True)
        if status is _core.Status.FAULTED:
            # Threads that take different paths fall out of step there first.
            is_stuck = getattr(run.failure(), "check", None) == "compute_registers"
            raise _with_causes(narrator.fault(run.failure(), run.cause()), narrator, run, is_stuck)
        if status is _core.Status.DEADLOCKED:
            raise _with_causes(narrator.deadlock(run.activities()), narrator, run, is_stuck=True)
        return run

    def _start(self, machine: Any, launch: Any, checks_off: int, narrator: Narrator, shelf: Any = None) -> Any:
        probe = InitProbe(narrator.program, narrator.tree, functools.partial(self._probe_init, narrator.tree))
        return _core.Run(
            machine, launch, checks_off, narrator.waivers, probe.name, probe.settings, narrator.is_by_hand, shelf
        )

    def _probe_init(self, tree: TtMetal, program: Program, thread: int) -> Settings | None:
        narrator = Narrator(program, build_all(program, self.info, tree), self.info, tree)
        launch = _core.Launch()
        self._describe(program, narrator.binaries, launch)
        run = self._start(self._spare_machine, launch, check_bits(frozenset(_core.CHECKS)), narrator)
        while (status := run.advance()) is _core.Status.RUNNING and self._spare_machine.cycles() < LONGEST_INIT:
            pass
        (core,) = self._numbers("an init", program.kernels[0].cores)
        return run.last_vector_init(core, thread) if status is _core.Status.FINISHED else None

    @functools.cached_property
    def _spare_machine(self) -> Any:
        return self._new_machine(self._chip)

    def _print(self, narrator: Narrator, last: bool = False) -> None:
        if lines := narrator.printed_lines(self._machine.take_prints()) + (narrator.unfinished_lines() if last else ""):
            print(lines, end="", flush=True)

    def _describe(self, program: Program, binaries: Sequence[Sequence[Binary]], launch: Any) -> None:
        launch.poisons_cbs = _poisons(program)
        # A compute thread's headers need not know of each part.
        launch.set_firmware_memory(*map(max, zip(*(each[0].firmware_memory for each in binaries), strict=True)))
        for kernel, threads in zip(program.kernels, binaries, strict=True):
            launch.add_kernel(
                [self._image(binary, len(threads) > 1) for binary in threads],
                PROCESSORS.index(kernel.config.processor),
                self._numbers(f"kernel '{kernel.name}'", kernel.cores),
                [kernel.runtime_args.get(core, ()) for core in kernel.cores],
                kernel.common_args,
                _only_noc(kernel),
            )
        addresses = cb_addresses(program, self.info, self.memory.specs.values(), self.memory.placements)
        for cb in program.cbs:
            cores = self._numbers(f"CB '{cb.name}'", cb.cores, is_cb=True)
            launch.add_cb(
                cb.index,
                addresses[cb.name],
                cb.pages,
                cb.page_bytes,
                DTYPES[cb.dtype].code,
                cb.tensor is not None,
                *cb.faces,
                cores,
            )
        for semaphore in program.semaphores:
            launch.add_semaphore(
                semaphore.id, semaphore.initial, self._numbers(f"semaphore {semaphore.id}", semaphore.cores)
            )

    def _numbers(self, about: str, cores: Sequence[Core], is_cb: bool = False) -> list[int]:
        cols, rows = self.info.cols, self.info.rows
        for core in cores:
            if not (0 <= core.x < cols and 0 <= core.y < rows):
                words = ttnn_words.cb_off_grid(core, cols, rows) if is_cb else ttnn_words.no_core(core)
                raise Refused(words, f"{about} is on core {core}, outside the {cols}x{rows} grid")
        return [y * cols + x for x, y in cores]


def _stray_reads(run: Any) -> list[Any]:
    return [read for read in run.stray_reads() if not read.excused]


def _with_causes(failure: PointFailure, narrator: Narrator, run: Any, is_stuck: bool) -> PointFailure:
    reads = [narrator.finding(read.finding, read.check) for read in _stray_reads(run)[:1]]
    causes = [f"That may follow from this read: {read}" for read in reads]
    failure.args = ("\n".join([str(failure), *causes, *(hints.explain(narrator, run.hints()) if is_stuck else ())]),)
    return failure


def _poisons(program: Program) -> bool:
    """Stock kernels may let old bytes of a CB reach a tile's padding, where a NaN would spread."""
    return not all(kernel.is_stock for kernel in program.kernels)


def _only_noc(kernel: Kernel) -> int | None:
    config = kernel.config
    return config.noc if isinstance(config, DataMovement) and config.noc_mode == "dedicated" else None


def _decode(chip: Any, binary: Binary, computes: bool) -> Any:
    return _core.Image(chip, binary.code, binary.ram, binary.entry, computes)
