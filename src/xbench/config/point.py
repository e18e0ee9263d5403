"""One point of a sweep. It is plain data, so the parent sends it to a worker as it is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xbench.config.options import RunOptions
from xbench.devices.settings import DeviceSettings
from xbench.experiment.definition import Definition, definition_of
from xbench.experiment.names import SCRIPT
from xbench.experiment.planning.plan import Plan
from xbench.hardware.device_info import DeviceInfo


@dataclass(frozen=True)
class Script:
    path: Path  # absolute
    args: tuple[str, ...]


@dataclass(frozen=True)
class Tests:
    """A session of pytest, in which each test stands for a script."""

    args: tuple[str, ...]
    python_path: tuple[str, ...]  # which depends on how pytest was started
    done: frozenset[str] = frozenset()  # by an earlier process, which did not survive the last of them


@dataclass(frozen=True)
class Point:
    """Its config has `${...}` resolved, but formulas are not yet worked out."""

    exp: str
    file: str  # for messages
    values: Mapping[str, Any]  # what the sweep set, by dotted key
    sections: dict[str, Any]
    parameters: dict[str, Any]
    changed_sections: dict[str, Any]  # by dotted key; these identify the point, as parameters do
    changed_others: dict[str, Any]  # run options, and keys inside parameters
    options: RunOptions
    device: DeviceSettings
    work: Script | Tests | None = None  # None if the sections say what to run
    from_environment: tuple[str, ...] = ()  # the keys whose values hold that of an environment variable
    worked_out: tuple[str, ...] = ()  # the parameters that were formulas, once a device has given them values

    @property
    def is_script(self) -> bool:
        return self.work is not None or SCRIPT in self.sections

    @property
    def definition(self) -> Definition:
        if self.work:
            return definition_of({SCRIPT: {"path": self.exp}}, {})
        return definition_of(self.sections, self.parameters)

    def plan(self, device: DeviceInfo, host: Callable[[], Any], snapshot: Path | None = None) -> Plan:
        """`host` loads the host file. A dry run has no snapshot."""
        return Plan(self.definition, self.parameters, device, self.options.seed, host, snapshot)
