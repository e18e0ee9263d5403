"""Aiming a reset at one chip. Given a number or an address that it does not know, tt-smi resets all that it sees."""

import os
import shlex
from pathlib import Path

from xbench.devices.cards import VISIBLE_VARIABLE, PciChip, all_chips, visible_chips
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


def seeing_only(chip: PciChip | None) -> dict[str, str]:
    """The environment for a worker or a reset."""
    return {**os.environ, VISIBLE_VARIABLE: chip.address} if chip else dict(os.environ)


def bystander(chip: PciChip) -> str | None:
    """Why a reset would reach what this run was not given. A p300's is reported to take both its chips."""
    if not chip.card_type.startswith("p300"):
        return None
    given = {each.address for each in visible_chips().values()}
    for other in all_chips():
        if other.board == chip.board and other.address != chip.address:
            if other.address not in given:
                return f"it would also reset {other.address}, the card's other chip, which this run was not given"
            if other.is_open:
                return f"it would also reset {other.address}, the card's other chip, which another program has open"
    return None
