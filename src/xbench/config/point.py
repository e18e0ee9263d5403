"""One point of a sweep. It is plain data, so the parent sends it to a worker as it is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from xbench.config.options import RunOptions
from xbench.devices.settings import DeviceSettings
from xbench.experiment.definition import Definition, definition_of
from xbench.experiment.planning.plan import Plan
from xbench.experiment.sources.host import load_host
from xbench.experiment.sources.tree import snapshot_name
from xbench.hardware.device_info import DeviceInfo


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
    worked_out: tuple[str, ...] = ()  # the parameters that were formulas, once a device has given them values
    # These are known once the sweep has joined a round.
    index: int = 0
    round: str = ""
    git_commit: str | None = None
    snapshot: Path | None = None
    roots: tuple[Path, ...] = ()  # the workspaces, for a script, which runs where it lies
    headers: str = ""  # a digest of the files of tt-metal that its kernels include
    command: str | None = None  # what runs this point alone

    @property
    def definition(self) -> Definition:
        return definition_of(self.sections, self.parameters)

    def plan(self, device: DeviceInfo, host: Callable[[], Any] | None = None) -> Plan:
        """`host` loads the host file, by default from the snapshot."""
        definition = self.definition
        if host is None:
            host = partial(load_host, (self.snapshot or Path()) / snapshot_name(definition.sections.host or ""))
        return Plan(definition, self.parameters, device, self.options.seed, host, self.snapshot)
