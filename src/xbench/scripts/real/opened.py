"""What a script does with its real device that xbench must know of, or must hide itself from."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ttnn

from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import backend, variables
from xbench.devices.ttnn.device import TtnnDevice
from xbench.devices.ttnn.dispatch import SLOW_VARIABLE
from xbench.measuring.time_limit import TimeLimit
from xbench.scripts.real.wrapping import Original, wrap, wrap_opening

_cache_entries = ttnn.MeshDevice.num_program_cache_entries


class RealDevices:
    def __init__(self, settings: DeviceSettings, profile: bool, limit: TimeLimit) -> None:
        self._settings, self._profile, self._limit = settings, profile, limit
        self._config: Any = None
        self._adopted: tuple[int, TtnnDevice] | None = None
        self._own_entries = Counter[int]()  # in each device's program cache
        self._managers_of_several: list[object] = []  # those with more than one sub-device
        self.runs_programs_at_once = False

    def install(self) -> None:
        wrap_opening(self._open)
        mesh = ttnn.MeshDevice
        wrap(mesh, "num_program_cache_entries", lambda count, device: count(device) - self._own_entries[device.id()])
        wrap(mesh, "clear_program_cache", self._clear_cache)
        wrap(mesh, "disable_and_clear_program_cache", self._clear_cache)
        wrap(mesh, "create_sub_device_manager", self._create_manager)
        wrap(mesh, "load_sub_device_manager", self._load_manager)
        wrap(mesh, "clear_loaded_sub_device_manager", self._load_manager)

    def adopted(self, opened: ttnn.MeshDevice) -> TtnnDevice:
        if not self._adopted or self._adopted[0] != opened.id():
            dispatch = "slow" if SLOW_VARIABLE in os.environ else (self._config or ttnn.DispatchCoreConfig()).type.name
            self._adopted = opened.id(), backend.adopt(opened, dispatch.lower(), self._settings, self._profile)
        return self._adopted[1]

    @contextmanager
    def counting_entries(self, opened: ttnn.MeshDevice, are_own: bool) -> Iterator[None]:
        """The script's own launch lies within xbench's, and so takes its entries back."""
        before = _cache_entries(opened)
        try:
            yield
        finally:
            self._own_entries[opened.id()] += (_cache_entries(opened) - before) * (1 if are_own else -1)

    def _open(self, original: Original, *args: Any, **keywords: Any) -> Any:
        variables.drop_operation_timeout()
        opened = original(*args, **keywords)
        configs = (
            each for each in (*args, *keywords.values()) if isinstance(each, ttnn._ttnn.device.DispatchCoreConfig)
        )
        self._config, self.runs_programs_at_once = next(configs, None), False
        self._limit.may_be_queued = False
        self._limit.restart()
        return opened

    def _clear_cache(self, original: Original, device: ttnn.MeshDevice) -> None:
        original(device)
        self._own_entries[device.id()] = 0

    def _create_manager(
        self, original: Original, device: ttnn.MeshDevice, sub_devices: Any, *args: Any, **keywords: Any
    ) -> Any:
        manager = original(device, sub_devices, *args, **keywords)
        self._managers_of_several += [manager] if len(sub_devices) > 1 else []
        return manager

    def _load_manager(self, original: Original, device: ttnn.MeshDevice, *args: Any, **keywords: Any) -> None:
        original(device, *args, **keywords)
        self.runs_programs_at_once = any(each in self._managers_of_several for each in (*args, *keywords.values()))
