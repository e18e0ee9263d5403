"""Sees every launch of a script, tells its programs apart, and has each measured as it is first launched."""

import copy
import itertools
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from xbench.analysis.programs import Identity
from xbench.analysis.signatures import Signature
from xbench.devices.base import Timing
from xbench.devices.sampling import MAX_SAMPLES
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.errors import CompileError, DeviceTimeout, Invalid, PointFailure
from xbench.hardware.device_info import DeviceInfo
from xbench.inputs.names import GENERATED, name_of
from xbench.inputs.reads import Read
from xbench.inputs.watcher import Watcher
from xbench.measuring.measure import Method, measure
from xbench.measuring.noise import summarise
from xbench.scripts.assertions import Assertions
from xbench.scripts.bench import ScriptBench
from xbench.scripts.failures import is_refusal, launched_from, refusal_note, verdict
from xbench.scripts.fingerprint import Fingerprint
from xbench.scripts.identity import identify, sign
from xbench.scripts.reading import Call
from xbench.scripts.run import Row, ScriptRun

# A script that goes past this is most likely passing a counter to its kernels, for ever.
MAX_PROGRAMS = 10_000


class Recorder:
    """`announce` hears of a run as it begins, and of each row before its launch, which the process may not survive."""

    def __init__(
        self,
        method: Method,
        preflight: bool,
        expect: str | None,
        watcher: Watcher,
        announce: Callable[[ScriptRun, Row | None], None],
    ) -> None:
        self.expect, self.watcher, self.limit = expect, watcher, method.limit
        self.run = ScriptRun(Path())
        self.beside: list[ScriptRun] = []  # the runs of shared fixtures, for which this one's checks count too
        self.tt_metal: TtMetal | None = None
        self.stock_tree: TtMetal | None = None  # that of the ttnn whose ops are launched
        self.catch_up: Callable[[], None] = lambda: None  # tells of what was launched unseen
        self._method, self._preflight, self._announce = method, preflight, announce
        self._numbers = itertools.count()
        self.turn, self._process = threading.RLock(), os.getpid()
        watcher.instrument = Assertions(self._asserted).visit
        self.limit.on_expiry = lambda hang: self.run.fail(hang.status, str(hang))

    def switch_to(self, run: ScriptRun) -> None:
        self.catch_up()
        self.run, self.watcher.reads = run, run.reads
        self._announce(run, None)
        self.limit.restart()

    def note(self, text: str) -> None:
        self.run.notes[text] = None

    def signpost(self, header: object) -> None:
        self.run.region = str(header)

    def untimed(self, what: str) -> None:
        """Something was launched that gets no row, so a total would leave it out."""
        if what not in (names := self.run.untimed.setdefault(self.run.region or "", [])):
            names.append(what)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """What a kernel did wrong fails the run. What ttnn would refuse to launch is the script's to handle."""
        if os.getpid() != self._process:
            raise RuntimeError("xbench sees only the launches of the script's own process, and this is a child's.")
        try:
            with self.turn:
                yield
        except PointFailure as failure:
            if is_refusal(failure):
                self.note(refusal_note(failure))
                raise
            self.run.fail(failure.status, f"{failure}{launched_from(traceback.extract_stack())}")
            self.limit.has_struck_the_device |= isinstance(failure, DeviceTimeout)
            raise

    @contextmanager
    def listening(self) -> Iterator[None]:
        """To what is printed, and to threads that fail."""

        def thread_failed(failure: Any) -> None:
            if not isinstance(failure.exc_value, SystemExit):
                self.run.fail(*verdict(failure.exc_value))
            earlier[2](failure)

        earlier = sys.stdout, sys.stderr, threading.excepthook
        threading.excepthook = thread_failed
        if self.expect:
            sys.stdout, sys.stderr = (_Tee(stream, self._printed) for stream in earlier[:2])
        try:
            yield
        finally:
            sys.stdout, sys.stderr, threading.excepthook = earlier

    def launch(self, bench: ScriptBench) -> Row:
        row, _ = self._row_of(bench.call, bench.device.info)
        self.run.unbuilt = None
        try:
            if row.launches:
                for note in bench.repeat():
                    row.outcome.note(note)
            else:
                self._measure(bench, row)
        except PointFailure as failure:
            if is_refusal(failure) and not row.launches:
                self._forget(row)
                self.run.unbuilt = row if isinstance(failure, CompileError) else None
            raise
        row.launches += 1
        self.run.order.append(row)
        return row

    def unmeasured(self, call: Call, info: DeviceInfo, why: str) -> None:
        """A device ran it where it cannot be measured. It has a time only if it was launched before."""
        row, first = self._row_of(call, info)
        if not row.launches:
            row.outcome = copy.deepcopy(first.outcome)
            row.outcome.notes += [why] if first is row else []
        row.launches += 1

    def profiled(self, identity: Identity, signature: Signature, op: str, sample_us: float, info: DeviceInfo) -> Row:
        """A card's profiler timed one launch of a stock op, which xbench cannot see or repeat."""
        run = self.run
        number = run.stock_numbers.setdefault(identity.to_json(), run.program_count)
        run.program_count += number == run.program_count
        row = run.rows.setdefault((number, run.region), Row(number, run.region, identity, signature, len(run.printed)))
        row.launches += 1
        row.outcome.columns["xb_op"] = op
        if self._method.timing:
            earlier = row.outcome.times.timing.samples_us[: MAX_SAMPLES - 1] if row.outcome.times else ()
            row.outcome.times = summarise(Timing("profiler", (*earlier, sample_us)))
        run.columns |= info.as_opened()
        return row

    def _row_of(self, call: Call, info: DeviceInfo) -> tuple[Row, Row]:
        """In this region, and the program's first."""
        run, fingerprint = self.run, Fingerprint(call)
        alike = run.programs[fingerprint.outline]
        first = next((row for known, row in alike if known.matches(fingerprint)), None)
        if first and (row := run.rows.get((first.number, run.region))):
            return row, first
        if first:
            row = Row(first.number, run.region, first.identity, first.signature, len(run.printed))
        elif run.program_count == MAX_PROGRAMS:
            run.fail(Invalid.status, f"it launched more than {MAX_PROGRAMS:,} distinct programs")
            raise SystemExit(1)
        else:
            row = Row(run.program_count, run.region, identify(call, self._name_of), sign(call), len(run.printed))
            run.program_count += 1
            alike.append((fingerprint, row))
            self._keep_sources(call, info)
        run.rows[row.number, row.region] = row
        run.columns |= info.as_opened()
        row.outcome.columns |= {"xb_op": call.op} if call.op else {}
        return row, first or row

    def _forget(self, row: Row) -> None:
        del self.run.rows[row.number, row.region]
        for alike in self.run.programs.values():
            if alike and alike[-1][1] is row:
                alike.pop()
                self.run.program_count -= 1

    def _measure(self, bench: ScriptBench, row: Row) -> None:
        self._announce(self.run, row)
        method = self._method
        if request := method.timing:
            stem = request.file_stem.with_name(f"{request.file_stem.name}-{next(self._numbers)}")
            method = method._replace(timing=replace(request, file_stem=stem))
        measure([bench], bench.rehearsals() if self._preflight else None, method, row.outcome)
        bench.put_back()

    def _keep_sources(self, call: Call, info: DeviceInfo) -> None:
        reads = self.run.reads
        for source in call.sources:
            reads.files |= {self.watcher.outside(path): Read.of("named", text) for path, text in source.kept.items()}
            for name, text in source.generated.items():
                file = Path(GENERATED, self.run.file.stem, name)
                names = (str(file.with_stem(f"{file.stem}-{n}") if n > 1 else file) for n in itertools.count(1))
                reads.generated[next(each for each in names if reads.generated.get(each, text) == text)] = text
            if source.of_ttnn and self.stock_tree:
                reads.headers |= self.stock_tree.headers([f'#include "{source.path}"'.encode()], info.arch.name)
            if self.tt_metal:  # last, so that the library's hash is its own
                reads.headers |= self.tt_metal.headers(() if source.of_ttnn else source.texts, info.arch.name)

    def _name_of(self, path: Path) -> str:
        return name_of(self.watcher.outside(path), self.watcher.roots)

    def _asserted(self, error: BaseException | None) -> None:
        for run in (self.run, *self.beside):
            if error is None:
                run.asserted_rows = len(run.rows)
            elif isinstance(error, AssertionError):
                run.has_caught_a_failure = True
                # A pool keeps a thread's failure for whoever asks, and nobody may.
                if threading.current_thread() is not threading.main_thread():
                    run.fail(*verdict(error))

    def _printed(self, text: str) -> None:
        for run in (self.run, *self.beside):
            run.printed += text


class _Tee:
    def __init__(self, stream: TextIO, keep: Callable[[str], None]) -> None:
        self._stream, self._keep = stream, keep

    def write(self, text: str) -> int:
        self._keep(text)
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
