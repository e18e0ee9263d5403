"""Makes calls under real ttnn on one emulated chip, and records their launches. A process can open only one chip."""

import gc
import os
import pickle
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.ops.limit import at_most
from benchmarks.ops.recording import Launch, Recording, Setting
from benchmarks.ops.results import Result, line
from benchmarks.ops.rows import Row
from xbench.devices.settings import DeviceSettings
from xbench.digests import digest_of
from xbench.emu.host.launches import Started
from xbench.errors import PointFailure
from xbench.scripts.choosing import staged
from xbench.scripts.files import KernelFiles
from xbench.scripts.fingerprint import Fingerprint, reachable


class Job(NamedTuple):
    rows: list[Row]  # all of one chip and grid
    folder: Path
    is_checked: bool
    is_dry: bool  # launches are recorded, and not built or run
    limit_s: float  # of CPU for a call, without the compiler's


class Worker:
    def __init__(self, job: Job) -> None:
        chip, grid = job.rows[0].chip, job.rows[0].grid
        settings = {"kind": "emu", "chip": chip, "grid": grid, "unchecked": () if job.is_checked else "all"}
        make_bridge = staged(DeviceSettings.model_validate(settings))
        import ttnn  # only in the environment that `staged` has set

        from xbench.scripts.real.stock import StockCalls

        self._job, self._bridge = job, make_bridge()
        bridge = self._bridge
        self.device = bridge.open(ttnn.open_device, device_id=0)
        self._stock = StockCalls(bridge, KernelFiles([bridge.tree.root]))
        self._setting = Setting(chip, grid, bridge.emulator.info.cb_base, bridge.tree.root)
        bridge.on_launch = self._launch

    def record(self, row: Row) -> Result:
        from benchmarks.ops.calls import differences, prepared

        job, started = self._job, _cpu_seconds()
        self._result = result = Result(row.key, self._bridge.tree.name, is_checked=job.is_checked and not job.is_dry)
        self._recording, self._is_preparing = Recording(self._setting), True
        self._stock.earlier = []  # or another call's buffers would be joined to this one's
        Result(row.key, result.ttnn, status="crash", message="its process died").save(job.folder)
        try:
            with at_most(job.limit_s):
                call = prepared(row, self.device)
                self._bridge.settle()
                self._is_preparing = False
                try:
                    outputs = call()
                finally:
                    self._bridge.settle()
            programs = [launch.program for launch in self._recording.launches]
            result.differences = list(differences(row, programs, outputs)) if programs else []
        except PointFailure as failure:
            result.status, result.message = failure.status, str(failure)
        except Exception as error:
            result.status = "refused"
            result.message = " ".join(f"{type(error).__name__}: {error}".partition("backtrace:")[0].split())[:600]
        if result.status == "ok" and not self._recording.launches:
            result.status, result.message = "refused", "ttnn launched no program"
        result.cpu_s = _cpu_seconds() - started
        self._recording.save(job.folder, row.key)
        result.save(job.folder)
        return result

    def _launch(self, started: Sequence[Started]) -> None:
        emulator = self._bridge.emulator
        call = self._stock.read(started, "", ())
        launch = Launch(call.program, list(call.regions), digest_of(repr(Fingerprint(call).outline))[:12])
        launch.hold(emulator)
        if not self._is_preparing:
            self._recording.add(launch, emulator, reachable(call))  # first, so that a fault can be replayed
        if not self._job.is_dry:
            launched = launch.run(emulator)
            self._result.launches += [] if self._is_preparing else [launched]


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def main() -> None:
    job = Job(*pickle.load(sys.stdin.buffer))
    worker = Worker(job)
    gc.freeze()
    for row in job.rows:
        print(line(row, worker.record(row)), flush=True)
        gc.collect()  # of tensors that a failure's traceback holds
    gc.unfreeze()


if __name__ == "__main__":
    main()
