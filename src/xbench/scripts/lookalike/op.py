"""An experiment's `op` on the emulator: its host function gets the look-alike, over the point's tensors."""

import dataclasses
import functools
from collections.abc import Mapping

from xbench.devices.base import Op, Timing, TimingRequest, untimed
from xbench.devices.settings import DeviceSettings
from xbench.emu.backend import open_like
from xbench.emu.device import Emulator
from xbench.errors import Invalid
from xbench.scripts.files import KernelFiles
from xbench.scripts.lookalike.binding import HOW_TO_GET_TTNN
from xbench.scripts.lookalike.device import MeshDevice
from xbench.scripts.lookalike.namespace import installed
from xbench.scripts.lookalike.session import Session, Unobserved
from xbench.scripts.lookalike.specs import from_hardware, padded_shape
from xbench.scripts.lookalike.tensor import Tensor, padded
from xbench.scripts.reading import Region


def run_op(emulator: Emulator, op: Op, request: TimingRequest | None) -> Timing:
    """What the op returns is copied to the tensors of those names. Others that it makes are gone afterwards."""
    memory, device = emulator.memory, MeshDevice(emulator)
    held, placements = list(memory.specs.values()), memory.placements
    tensors = {}
    for spec in held:
        seen = from_hardware(spec)
        region = Region(dataclasses.replace(spec, shape=padded_shape(seen)), placements[spec.name])
        tensors[spec.name] = Tensor.of(seen, device.adopt(region, spec.memory))
    open_spare = functools.partial(open_like, DeviceSettings(kind="emu"))
    session = Session(emulator.info, open_spare, KernelFiles([]), Unobserved())
    session.device = session.default_device = device
    try:
        with installed(session, []) as ttnn:
            _keep(op.name, op.call(ttnn, dict(tensors)), tensors)
    finally:
        device.is_open = False
        memory.hold(held, placements)
    return untimed(f"the look-alike works out an op on the host. {HOW_TO_GET_TTNN}") if request else Timing("model", ())


def _keep(op: str, returned: object, tensors: Mapping[str, Tensor]) -> None:
    if not isinstance(returned, Mapping | None):
        raise Invalid(f"op '{op}' must return nothing, or ttnn tensors by name, as in {{'out': result}}")
    for name, result in (returned or {}).items():
        if name not in tensors or not isinstance(result, Tensor) or result.shape != tensors[name].shape:
            shapes = ", ".join(f"'{known}' {list(tensor.shape)}" for known, tensor in tensors.items())
            raise Invalid(f"op '{op}' returned '{name}', which is no ttnn tensor that fits any of {shapes}")
        device, region, _ = tensors[name].stored()
        device.write(region, padded(result.values(), tensors[name].spec))
