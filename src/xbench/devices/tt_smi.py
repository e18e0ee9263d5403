"""Aiming a reset at one chip. Given a number or an address that it does not know, tt-smi resets all that it sees."""

import os
import shlex
from pathlib import Path

from xbench.devices.cards import VISIBLE_VARIABLE, PciChip, all_chips
from xbench.devices.settings import DeviceSettings
from xbench.devices.versions import release, said_version
from xbench.errors import UserError

PROGRAM = "tt-smi"
# Before this release it took only the driver's numbers. Since then, a number counts the visible chips.
TAKES_ADDRESSES = (4, 2)


def reset_template(settings: DeviceSettings) -> list[str]:
    """The words of `device.reset`; empty for no reset."""
    default = f"{PROGRAM} -r {{address}}" if settings.kind == "ttnn" else ""
    try:
        return shlex.split(default if settings.reset is None else settings.reset)
    except ValueError as error:
        raise UserError(f"device.reset is not a command: {error}.") from None


def reset_command(settings: DeviceSettings, chip: PciChip | None) -> list[str]:
    words = reset_template(settings)
    number = str(settings.id[0])
    address = chip.address if chip else number
    if chip and (program := next((word for word in words if Path(word).name == PROGRAM), None)):
        is_old = () < release(said_version(program)) < TAKES_ADDRESSES
        number = address = str(chip.ordinal) if is_old else chip.address
    return [word.replace("{id}", number).replace("{address}", address) for word in words]


def reset_line(settings: DeviceSettings, chip: PciChip | None) -> str:
    """For a person to run. It is confined to the chip, as xbench's own reset is."""
    confined = f"{VISIBLE_VARIABLE}={chip.address} " if chip else ""
    return confined + shlex.join(reset_command(settings, chip))


def seeing_only(chip: PciChip | None) -> dict[str, str]:
    """The environment for a worker or a reset."""
    return {**os.environ, VISIBLE_VARIABLE: chip.address} if chip else dict(os.environ)


def reset_with(chip: PciChip) -> list[PciChip]:
    """The other chips that its reset reaches. A p300's is reported to take both."""
    is_pair = chip.card_type.startswith("p300")
    return [other for other in all_chips() if is_pair and other.board == chip.board and other.address != chip.address]
