"""The stock ops of experiment files, on a worker's emulator."""

from functools import cached_property

from xbench.devices.base import Op, Timing, TimingRequest
from xbench.devices.settings import DeviceSettings
from xbench.emu.device import Emulator, RunOp
from xbench.errors import NoDevice
from xbench.scripts.choosing import LOOKALIKE, chosen_ttnn, staged
from xbench.scripts.files import KernelFiles


def by_the_look_alike(emulator: Emulator, op: Op, request: TimingRequest | None) -> Timing:
    from xbench.scripts import lookalike

    return lookalike.run_op(emulator, op, request)


class Ops:
    def __init__(self, settings: DeviceSettings) -> None:
        self._settings = settings
        self.wanted = "auto"  # the point's run.ttnn

    def __call__(self, emulator: Emulator, op: Op, request: TimingRequest | None) -> Timing:
        run = by_the_look_alike if chosen_ttnn(self._settings, self.wanted) == LOOKALIKE else self._real
        return run(emulator, op, request)

    @cached_property
    def _real(self) -> RunOp:
        try:
            bridge = staged(self._settings)()
        except ImportError as error:
            raise NoDevice(f"ttnn does not import: {error}. Use run.ttnn=lookalike.") from None
        from xbench.scripts.real.op import RealOps

        return RealOps(bridge, self._settings, KernelFiles([bridge.tree.root]))
