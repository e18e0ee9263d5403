"""A sweep that has joined a round, which makes the jobs of its points."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from xbench import backends
from xbench.config.commands import command_of
from xbench.config.sweep import Sweep
from xbench.results.rounds import Joined
from xbench.runner.jobs import Filed, Job


@dataclass
class Filing:
    sweep: Sweep
    file_keys: tuple[str, ...] = ()  # the swept keys that choose files
    flags: tuple[str, ...] = ()  # what makes another command find the workspace
    filed: dict[str, Filed] = field(default_factory=dict)  # by `choice`

    def choice(self, values: Mapping[str, Any]) -> str:
        """Points with the same choice are built from the same files."""
        return repr([values[key] for key in self.file_keys])

    @property
    def round(self) -> Joined:
        return next(iter(self.filed.values())).round

    def job(self, values: Mapping[str, Any], index: int) -> Job:
        point, filed = self.sweep.at(values), self.filed[self.choice(values)]
        command = shlex.join(command_of(self.sweep, point, backends.resolve(point.device)[0], self.flags))
        return Job(point, replace(filed, index=index, command=command))
