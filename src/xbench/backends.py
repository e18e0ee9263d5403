"""Choosing a device. Outside the devices themselves, only this file asks which one it has.

A back end is a module with the functions of `Backend`. Importing one is cheap: heavy libraries load on opening.
"""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from xbench.devices import cards, tt_smi
from xbench.emu import backend as emulated
from xbench.errors import UserError

if TYPE_CHECKING:
    from xbench.devices.base import Device
    from xbench.devices.settings import DeviceSettings
    from xbench.emu.device import Emulator, RunOp
    from xbench.hardware.device_info import DeviceInfo


class Backend(Protocol):
    def describe(self, settings: DeviceSettings) -> DeviceInfo:
        """What opening is expected to give, without opening. Raises UserError for settings that make no sense."""

    def open_device(self, settings: DeviceSettings, logs: Path, profile: bool) -> tuple[Device, Sequence[str]]:
        """Opens `settings.id[0]`, in a worker whose folder is `logs`. Also gives warnings. Raises NoDevice."""


def backend(settings: DeviceSettings) -> Backend:
    package = "emu" if settings.kind == "emu" else "devices.ttnn"
    return cast(Backend, importlib.import_module(f"xbench.{package}.backend"))


def resolve(settings: DeviceSettings) -> tuple[DeviceSettings, str | None]:
    """The settings with `auto` decided, and a line that says how. A card that cannot be used is still chosen."""
    if settings.kind in ("ttnn", "sim") and settings.workers > 1:
        raise UserError("device.workers is for the emulator. List the chips instead, as in 'device.id=[0,1]'.")
    tt_smi.reset_template(settings)
    if settings.kind not in ("auto", "ttnn"):
        return settings, None
    found = cards.find_cards()
    if found and "id" not in settings.model_fields_set:
        settings = settings.model_copy(update={"id": (cards.chip_numbered(None)[0],)})
    if settings.kind == "ttnn":
        return settings, None
    if found:
        return settings.model_copy(update={"kind": "ttnn"}), "device=auto: using ttnn, since this machine has a card."
    note = "device=auto: no Tenstorrent card here, so using the emulator. Its times are modelled, not measured."
    return settings.model_copy(update={"kind": "emu"}), note


def one_for_each_worker(settings: DeviceSettings) -> list[DeviceSettings]:
    ids = range(settings.workers) if settings.kind == "emu" and settings.workers > 1 else dict.fromkeys(settings.id)
    return [settings.model_copy(update={"id": (number,)}) for number in ids]


def chip(settings: DeviceSettings) -> cards.PciChip | None:
    """The chip that one worker's settings name. None unless the device is a card that this machine has."""
    return cards.chip_numbered(settings.id[0])[1] if settings.kind == "ttnn" and cards.find_cards() else None


def open_device(settings: DeviceSettings, logs: Path, profile: bool, run_op: RunOp) -> tuple[Device, Sequence[str]]:
    """`run_op` is for the emulator, which has no stock ops of its own."""
    if settings.kind == "emu":
        return emulated.open_device(settings, logs, profile, run_op)
    return backend(settings).open_device(settings, logs, profile)


def is_emulated(settings: DeviceSettings) -> bool:
    """An emulator ends with its process, so any number can run at once, and none is ever left hung."""
    return settings.kind == "emu"


def rehearsal_device(settings: DeviceSettings, info: DeviceInfo, run_op: RunOp | None = None) -> Emulator | None:
    """An emulator with this device's grid and banks, for preflight; None if the device is the emulator."""
    return None if is_emulated(settings) else emulated.open_like(settings, info, run_op)
