"""An experiment's `op` on the emulator, under real ttnn. It runs on a chip of its own, with copies of the tensors."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import ttnn

from xbench.devices.base import Op, Timing, TimingRequest
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn.failures import ending_the_point
from xbench.devices.ttnn.memory import TtnnMemory
from xbench.emu.device import Emulator
from xbench.emu.host.launches import Started
from xbench.measuring.bench import together
from xbench.scripts.bench import StockBench
from xbench.scripts.files import KernelFiles
from xbench.scripts.real.bridge import Bridge
from xbench.scripts.real.stock import StockCalls


class RealOps:
    def __init__(self, bridge: Bridge, settings: DeviceSettings, files: KernelFiles) -> None:
        self._bridge, self._stock = bridge, StockCalls(bridge, files)
        self._device = bridge.open(ttnn.open_device, device_id=0, l1_small_size=settings.l1_small_size)
        self._device.enable_program_cache()

    def __call__(self, emulator: Emulator, op: Op, request: TimingRequest | None) -> Timing:
        """Its time is the sum of its launches', and its profile is of the longest."""
        bridge, timings = self._bridge, list[Timing]()

        def launch(started: Sequence[Started]) -> None:
            bench = StockBench(bridge.emulator, self._stock.read(started, op.name, ()))
            [checked] = bench.run(bench.steps)
            if request is None:
                return timings.append(Timing("model", (), observations=checked))
            stem = request.file_stem.with_name(f"{request.file_stem.name}-launch-{len(timings)}")
            own = replace(request, file_stem=stem, restore=bench.restore, checked=checked)
            timings.append(bench.time(bench.call.program, None, own))
            bench.put_back()

        bridge.on_launch, self._stock.earlier = launch, []
        self._run(emulator, op)
        by_length = sorted(timings, key=lambda timing: timing.samples_us)
        total = (sum(median(timing.samples_us) for timing in timings),) if request and timings else ()
        observed = together([timing.observations for timing in by_length])
        return Timing("model", total, (), observed, launches=tuple(each for one in timings for each in one.launches))

    def _run(self, emulator: Emulator, op: Op) -> None:
        bridge, ours, theirs = self._bridge, emulator.memory, TtnnMemory(self._device, self._bridge.emulator.info)
        self._device.clear_program_cache()
        try:
            theirs.allocate(list(ours.specs.values()))
            bridge.emulator.memory.hold(ours.specs.values(), theirs.placements)
            for name in ours.specs:
                bridge.emulator.memory.write_image(name, ours.read_image(name))
            with ending_the_point(f"run op '{op.name}'"), theirs.in_true_dtypes() as tensors:
                try:
                    results = theirs.take_results(op.name, op.call(ttnn, tensors))
                finally:
                    bridge.settle()
            bridge.emulator.memory.hold(ours.specs.values(), theirs.placements)
            for name in ours.specs:
                ours.write_image(name, bridge.emulator.memory.read_image(name))
            for name, values in results.items():
                ours.write(name, values)
        finally:
            theirs.free()
