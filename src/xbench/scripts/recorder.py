"""Sees every launch of a script, tells its programs apart, and measures each as it is first launched."""

import hashlib
import signal
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from xbench.devices.base import Timing, TimingRequest
from xbench.errors import CompileError, Fault, Hang, Invalid, Mismatch, PointFailure
from xbench.hardware.arrays import as_bits, is_float
from xbench.hardware.device_info import DeviceInfo
from xbench.scripts.files import own_modules
from xbench.scripts.identity import Fingerprint
from xbench.scripts.messages import Launched, Order, Trial
from xbench.scripts.reading import Parts, Region

# A script that goes past this is most likely passing a counter to its kernels, for ever.
MAX_PROGRAMS = 10_000


class Launch(Protocol):
    """One call of generic_op, on either kind of device."""

    @property
    def info(self) -> DeviceInfo: ...

    @property
    def parts(self) -> Parts: ...

    @property
    def regions(self) -> Sequence[Region]: ...

    def contents(self) -> list[np.ndarray]:
        """The values of the tensors that generic_op was given."""

    def rehearse(self) -> None:
        """Tries it on an emulator, unless that is what it is about to run on."""

    def run(self) -> Timing | None: ...

    def measure(self, request: TimingRequest, shake_seeds: Sequence[int]) -> tuple[Timing | None, str | None]:
        """Launches once, as far as the script can tell. Also says where bytes that nothing wrote reach a tensor."""


class Recorder:
    def __init__(self, order: Order, send: Callable[[Trial | Launched], None]) -> None:
        self._order, self._send = order, send
        self._measured = 0
        self._trial = Trial(Path())
        self._known: dict[object, list[tuple[Fingerprint, Launched]]] = defaultdict(list)

    @property
    def failure(self) -> str | None:
        """Why the trial has failed already, even if the script caught the error."""
        return self._trial.message if self._trial.status else None

    def begin(self, file: Path, test: str | None = None) -> None:
        self._trial = Trial(file, test)
        self._known.clear()
        self._send(self._trial)
        self._start_clock()

    def end(self, status: str, message: str = "") -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        self._fail(status, message)
        self._trial.modules = own_modules()
        self._send(self._trial)
        self._trial = Trial(Path())
        self._known.clear()

    def note(self, text: str) -> None:
        if text not in self._trial.notes:
            self._trial.notes.append(text)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """What a kernel did wrong fails the trial. What ttnn would refuse to launch is the script's to handle."""
        try:
            yield
        except Invalid as refusal:
            self.note(f"A launch was refused, and has no row: {refusal}")
            raise
        except PointFailure as failure:
            self._fail(failure.status, str(failure))
            raise

    def launch(self, launch: Launch) -> None:
        self._trial.info = launch.info
        fingerprint = Fingerprint(launch.parts, launch.regions)
        alike = self._known[fingerprint.outline]
        if program := next((program for known, program in alike if known.matches(fingerprint)), None):
            self._observe(program, launch.run())
            return
        program = self._announce(launch.parts)
        try:
            self._measure(program, launch)
        except Invalid:
            self._trial.programs.pop()
            raise
        alike.append((fingerprint, program))

    def _announce(self, parts: Parts) -> Launched:
        if len(self._trial.programs) == MAX_PROGRAMS:
            self._fail(Invalid.status, f"it launched more than {MAX_PROGRAMS:,} distinct programs")
            raise SystemExit(1)
        kept = {path: content for source in parts.sources for path, content in source.kept.items()}
        generated = {name: content for source in parts.sources for name, content in source.generated.items()}
        self._trial.programs.append(program := Launched(len(self._trial.programs), kept, generated))
        self._send(program)
        self._start_clock()
        return program

    def _measure(self, program: Launched, launch: Launch) -> None:
        request = self._order.request
        stem = request.file_stem.with_name(f"{request.file_stem.name}-{self._measured}")
        self._measured += 1
        if self._order.preflight:
            self._preflight(program, launch)
        before = launch.contents()[:-1]
        timing, program.unwritten = launch.measure(replace(request, file_stem=stem), self._order.shake_seeds)
        program.timing = timing and replace(timing, observations=replace(timing.observations, variations=None))
        self._observe(program, program.timing)
        if after := launch.contents():
            # The last tensor is the output by ttnn's rule, even if its memory held the same values before.
            changed = [new for old, new in zip(before, after[:-1], strict=True) if not _same_bits(old, new)]
            program.output_digest = hashlib.sha256(b"".join(map(_digest, [*changed, after[-1]]))).hexdigest()[:16]

    def _preflight(self, program: Launched, launch: Launch) -> None:
        try:
            launch.rehearse()
        except (Hang, Fault, Mismatch) as failure:
            self._trial.status, self._trial.timed_out = None, False  # the device is none the worse
            raise type(failure)(f"preflight on the emulator kept this from the device: {failure}") from None
        except CompileError as failure:
            reason = " ".join(str(failure).splitlines()[:2])
            program.notes.append(f"No preflight, as the emulator cannot build this program: {reason}")
        except Invalid:
            pass  # the device has the last word on what fits
        self._start_clock()

    @staticmethod
    def _observe(program: Launched, timing: Timing | None) -> None:
        program.notes += [note for note in (timing.observations.notes if timing else ()) if note not in program.notes]

    def _fail(self, status: str, message: str) -> None:
        """The first cause stands. The emulator only adds to a timeout's, to say where the kernels were."""
        if self._trial.status is None or (self._trial.timed_out and message.startswith(self._trial.message)):
            self._trial.status, self._trial.message = self._trial.status or status, message

    def _start_clock(self) -> None:
        """Each program gets the time that a point gets. What blocks in native code is killed by the parent."""

        def expire(*_: object) -> None:
            hang = Hang(self._order.overdue)
            self._fail(hang.status, str(hang))
            self._trial.timed_out = True
            raise hang

        signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, self._order.timeout_s)


def _same_bits(old: np.ndarray, new: np.ndarray) -> bool:
    return np.array_equal(as_bits(old), as_bits(new))


def _digest(values: np.ndarray) -> bytes:
    """The same on every device."""
    if is_float(values.dtype):
        values = values.astype(np.float32)
        values[np.isnan(values)] = np.nan  # devices need not keep a NaN's bits
    digest = hashlib.sha256(f"{values.dtype}{values.size}".encode())
    digest.update(np.ascontiguousarray(values).data)
    return digest.digest()
