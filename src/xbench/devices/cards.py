"""Finding this machine's Tenstorrent chips without opening them. Each is known by its PCI address."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from xbench.errors import NoDevice
from xbench.hardware.arch import BLACKHOLE, WORMHOLE

ROOT = Path("/")
PCI_VENDOR = "0x1e52"
ARCH_BY_PCI_DEVICE = {0xB140: BLACKHOLE.name, 0x401E: WORMHOLE.name, 0xFACA: "grayskull"}
VISIBLE_VARIABLE = "TT_VISIBLE_DEVICES"
PART_OF_AN_ADDRESS = re.compile(r"[0-9a-f]*[:.][0-9a-f:.]*")


class CardFailure(NoDevice):
    """The card itself does not answer as it should. Nothing else is a reason to reset it."""


@dataclass(frozen=True)
class PciChip:
    address: str  # such as 0000:01:00.0
    ordinal: int  # the driver's number for it, which need not follow the addresses
    arch: str
    card_type: str  # such as p150a; empty if its firmware does not say
    board: str  # the same for the chips of one card

    @property
    def aiclk_mhz(self) -> float | None:
        text = attribute(_telemetry(self.address, self.ordinal) / "tt_aiclk")
        return float(text) if text.isdigit() and int(text) > 0 else None

    @property
    def holders(self) -> set[int] | None:
        """The processes that have it open, with 0 for any in another container. None if the driver does not say."""
        with suppress(OSError):
            return set(map(int, (ROOT / f"proc/driver/tenstorrent/{self.ordinal}/pids").read_text().split()))
        return None


def attribute(path: Path) -> str:
    """Empty if the driver lacks it, or the chip does not answer."""
    with suppress(OSError):
        return path.read_text().strip()
    return ""


def arch_of_pci_device(number: int) -> str:
    return ARCH_BY_PCI_DEVICE.get(number, f"that of PCI device {number:#x}")


def pci_folder(address: str) -> Path:
    return ROOT / "sys/bus/pci/devices" / address


def _telemetry(address: str, ordinal: int) -> Path:
    return pci_folder(address) / f"tenstorrent/tenstorrent!{ordinal}"


def device_nodes() -> list[Path]:
    return sorted(ROOT.glob("dev/tenstorrent/[0-9]*"))


def addresses_on_the_bus() -> list[str]:
    vendors = sorted(ROOT.glob("sys/bus/pci/devices/*/vendor"))
    return [vendor.parent.name for vendor in vendors if attribute(vendor) == PCI_VENDOR]


def find_cards() -> list[str]:
    """The device nodes or, if the driver made none, the cards on the PCI bus."""
    return list(map(str, device_nodes())) or [f"PCI device {address}" for address in addresses_on_the_bus()]


def all_chips() -> list[PciChip]:
    """Those that the driver has, whoever may use them, in the order of their addresses."""
    chips = []
    for folder in sorted(ROOT.glob("sys/bus/pci/devices/*/tenstorrent/tenstorrent!*")):
        address = folder.parents[1].name
        arch = arch_of_pci_device(int(attribute(pci_folder(address) / "device") or "0", 16))
        card_type, serial = (attribute(folder / name) for name in ("tt_card_type", "tt_serial"))
        chips.append(PciChip(address, int(folder.name.partition("!")[2]), arch, card_type, serial or address))
    return chips


def numbered_chips() -> list[PciChip]:
    """As ttnn numbers them. It leaves out those that this process may not open, as in a Slurm job or a container."""
    ordinals = {_ordinal(node) for node in device_nodes() if os.access(node, os.R_OK | os.W_OK)}
    return [chip for chip in all_chips() if chip.ordinal in ordinals]


def _ordinal(node: Path) -> int:
    """A container may give a node another name."""
    return os.minor(node.stat().st_rdev) if node.is_char_device() else int(node.name)


def visible_chips() -> dict[int, PciChip]:
    """By their numbers, those that TT_VISIBLE_DEVICES leaves. It lists numbers, and addresses or parts of them."""
    chips = dict(enumerate(numbered_chips()))
    if (listed := os.environ.get(VISIBLE_VARIABLE)) is None:
        return chips
    numbers = set()
    for entry in filter(None, map(str.strip, listed.lower().split(","))):
        if PART_OF_AN_ADDRESS.fullmatch(entry):
            named = {number for number, chip in chips.items() if entry in chip.address}
        else:
            named = {int(entry)} & chips.keys() if entry.isdecimal() else set()
        if not named:
            raise NoDevice(f"{VISIBLE_VARIABLE} lists '{entry}', which is no chip here. {_these_are(chips)}")
        numbers |= named
    return {number: chips[number] for number in sorted(numbers)}


def chip_numbered(number: int | None) -> tuple[int, PciChip]:
    """With no number, the first that is visible."""
    chips = visible_chips()
    if number is None and chips:
        number = min(chips)
    if number in chips:
        return number, chips[number]
    wanted = "any chip" if number is None else f"chip {number}"
    if (listed := os.environ.get(VISIBLE_VARIABLE)) is not None:
        raise NoDevice(f"{VISIBLE_VARIABLE} is '{listed}', which does not list {wanted}. {_these_are(chips)}")
    raise NoDevice(f"This process cannot use {wanted}. {_these_are(chips)} `xbench doctor` may say why.")


def _these_are(chips: dict[int, PciChip]) -> str:
    listing = ", ".join(f"{number} ({chip.address})" for number, chip in chips.items())
    return f"device.id can be: {listing}." if chips else "No chip is left to open."
