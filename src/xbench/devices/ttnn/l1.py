"""The host's own reads and writes of idle cores' L1, which need no kernel and no tensor."""

import ttnn

from xbench.devices.ttnn.chips import OWN_CHIP
from xbench.errors import Invalid
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.tensors import Core

WORD_BYTES = 4


def read_l1(info: DeviceInfo, core: Core, address: int, size: int) -> bytes:
    return bytes(ttnn._ttnn.cluster.read_from_core(OWN_CHIP, info.noc_x[core.x], info.noc_y[core.y], address, size))


def write_l1(info: DeviceInfo, core: Core, address: int, words: bytes) -> None:
    ttnn._ttnn.cluster.write_to_core(OWN_CHIP, info.noc_x[core.x], info.noc_y[core.y], address, words)
    # Writes are posted: the read returns only once they have landed.
    if read_l1(info, core, address + len(words) - WORD_BYTES, WORD_BYTES) != words[-WORD_BYTES:]:
        raise Invalid(f"the L1 of core {core} does not keep what the host writes, so no result could be trusted")
