"""The worker process: opens one device and serves points until told to stop. Its output is the log."""

import ctypes
import faulthandler
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from xbench import backends
from xbench.devices.base import Device
from xbench.devices.probe import probe
from xbench.devices.settings import DeviceSettings
from xbench.errors import CompileError, ExperimentError, Fault, Hang, Invalid, PointFailure, UserError
from xbench.experiment.definition import Definition
from xbench.experiment.sources import as_written
from xbench.runner.worker.measure import Measurement
from xbench.runner.worker.messages import Job, Open, Opened, Outcome, Probe, Rehearsed

PR_SET_PDEATHSIG = 1


class Server:
    def __init__(self, parent: Connection, device: Device, settings: DeviceSettings) -> None:
        self._parent, self._device, self._settings = parent, device, settings
        self._definition: Definition | None = None
        self._rehearsal: Device | None = None

    def serve(self) -> None:
        while (request := self._parent.recv()) is not None:
            self._parent.send(self._answer(request))

    def _answer(self, request: Job | Probe) -> Outcome:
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
        except ExperimentError as error:
            outcome.status, outcome.message, outcome.is_experiment_error = Invalid.status, str(error), True
        except MemoryError:
            outcome.status, outcome.message = Invalid.status, "its tensors do not fit in this machine's memory"
        if outcome.status != "ok" and isinstance(request, Job):
            # Even if the time limit struck just after the times were in.
            outcome.columns = {"output_digest": outcome.columns.get("output_digest")}
            outcome.message = as_written(outcome.message, request.snapshot)
        return outcome

    def _measure(self, job: Job, outcome: Outcome) -> None:
        if not (self._definition and self._definition.describes(job.sections, job.parameters)):
            self._definition = Definition(job.sections, job.parameters)
        if job.preflight:
            self._preflight(job, self._definition, outcome)
            self._parent.send(Rehearsed())
        with time_limit(job.timeout_s, outcome):
            Measurement(job, self._definition, self._device, outcome).run()

    def _preflight(self, job: Job, definition: Definition, outcome: Outcome) -> None:
        self._rehearsal = self._rehearsal or backends.rehearsal_device(self._settings, self._device.info)
        if self._rehearsal is None:
            return
        try:
            with time_limit(job.timeout_s, Outcome("ok")):
                Measurement(job, definition, self._rehearsal, Outcome("ok")).rehearse()
        except (Hang, Fault) as failure:
            raise type(failure)(f"preflight on the emulator kept this from the device: {failure}") from None
        except CompileError as failure:
            reason = " ".join(str(failure).splitlines()[:2])
            outcome.notes.append(f"No preflight, as the emulator cannot build this point: {reason}")
        except Invalid:
            pass  # the device has the last word on what fits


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


def _on_interrupt(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def main(descriptor: int, parent_pid: int) -> None:
    faulthandler.enable()
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent_pid:
        return
    _on_interrupt(signal.default_int_handler)
    os.set_inheritable(descriptor, False)
    parent = Connection(descriptor)
    request: Open = parent.recv()
    try:
        device, warnings = backends.backend(request.settings).open_device(request.settings, Path.cwd(), request.profile)
        try:
            parent.send(Opened(device.info, tuple(warnings)))
            Server(parent, device, request.settings).serve()
        except (KeyboardInterrupt, EOFError):
            pass
        finally:
            _on_interrupt(signal.SIG_IGN)
            device.close()
    except UserError as error:
        parent.send(UserError(str(error)) if isinstance(error, ExperimentError) else error)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
