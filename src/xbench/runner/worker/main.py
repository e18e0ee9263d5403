"""The worker process: opens one device and serves points until told to stop. Its output is the log."""

import gc
import json
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

from xbench import backends
from xbench.config.point import Point
from xbench.devices.base import Device
from xbench.devices.probe import probe
from xbench.devices.settings import DeviceSettings
from xbench.errors import (
    CompileError,
    ExperimentError,
    Fault,
    Hang,
    Invalid,
    MachineFailure,
    Mismatch,
    PointFailure,
    UserError,
)
from xbench.experiment.sources.host import outside_modules
from xbench.experiment.sources.tree import as_written
from xbench.runner.worker.measure import measure, rehearse
from xbench.runner.worker.messages import Open, Opened, Outcome, Probe, Rehearsed
from xbench.runner.worker.mismatches import save_mismatch
from xbench.runner.worker.parent import connect_to_parent, on_interrupt

KEPT_OF_A_FAILURE = ("output_digest", "xb_program", "xb_depends_on")


class Server:
    def __init__(self, parent: Connection, device: Device, settings: DeviceSettings) -> None:
        self._parent, self._device, self._settings = parent, device, settings
        self._logs = Path.cwd()
        self._rehearsal: Device | None = None

    def serve(self) -> None:
        while (request := self._parent.recv()) is not None:
            self._parent.send(self._answer(request))

    def _answer(self, request: Point | Probe) -> Outcome:
        outcome = Outcome("ok")
        try:
            if isinstance(request, Probe):
                with time_limit(request.timeout_s, outcome):
                    probe(self._device)
            else:
                self._measure(request, outcome)
        except PointFailure as failure:
            outcome.status, outcome.message = failure.status, str(failure)
            if failure.__cause__:
                traceback.print_exception(failure.__cause__)
            if isinstance(failure, Mismatch) and failure.arrays and isinstance(request, Point):
                save_mismatch(failure.arrays, self._logs / f"point-{request.index}.mismatch.npz", outcome)
        except ExperimentError as error:
            outcome = replace(Outcome.of_mistake(error), notes=outcome.notes)
        except MemoryError:
            outcome.status, outcome.message = MachineFailure.status, "its tensors do not fit in this machine's memory"
        if isinstance(request, Point):
            _finish(request, outcome)
        return outcome

    def _measure(self, point: Point, outcome: Outcome) -> None:
        if point.options.preflight:
            self._preflight(point, outcome)
            self._parent.send(Rehearsed())
        with time_limit(point.options.timeout, outcome):
            measure(point, self._device, outcome, self._logs)

    def _preflight(self, point: Point, outcome: Outcome) -> None:
        self._rehearsal = self._rehearsal or backends.rehearsal_device(self._settings, self._device.info)
        if self._rehearsal is None:
            return
        try:
            with time_limit(point.options.timeout, Outcome("ok")):
                rehearse(point, self._rehearsal)
        except (Hang, Fault) as failure:
            raise type(failure)(f"preflight on the emulator kept this from the device: {failure}") from None
        except (CompileError, MachineFailure) as failure:
            reason = " ".join(str(failure).splitlines()[:2])
            outcome.notes.append(f"No preflight, as the emulator cannot build this point: {reason}")
        except Invalid:
            pass  # the device has the last word on what fits


def _finish(point: Point, outcome: Outcome) -> None:
    if outcome.status != "ok":
        # Even if the time limit struck just after the times were in.
        outcome.columns = {name: outcome.columns[name] for name in KEPT_OF_A_FAILURE if name in outcome.columns}
        outcome.message = as_written(outcome.message, point.snapshot or Path())
    if point.definition.sections.host and (modules := outside_modules()):
        outcome.columns.setdefault("xb_depends_on", json.dumps(modules))


@contextmanager
def time_limit(seconds: float, outcome: Outcome) -> Iterator[None]:
    """Ends Python code, and the emulator, with a reason. What blocks in native code is killed by the parent."""

    def expire(*_: object) -> None:
        outcome.timed_out = True
        raise Hang(f"not finished after timeout={seconds:g} seconds")

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _move_to(log: Path) -> None:
    """A worker that started early could not be told where its log is."""
    with log.open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    os.chdir(log.parent)


def main() -> None:
    parent = connect_to_parent()
    request: Open = parent.recv()
    _move_to(request.log)
    try:
        device, warnings = backends.backend(request.settings).open_device(request.settings, Path.cwd(), request.profile)
        try:
            parent.send(Opened(device.info, tuple(warnings)))
            Server(parent, device, request.settings).serve()
        except (KeyboardInterrupt, EOFError):
            pass
        finally:
            on_interrupt(signal.SIG_IGN)
            device.close()
    except UserError as error:
        parent.send(UserError(str(error)) if isinstance(error, ExperimentError) else error)


if __name__ == "__main__":
    gc.freeze()  # what the imports made lives to the end, so collections, the last included, need not visit it
    main()
