"""A point with its place in a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from xbench.config.options import RunOptions
from xbench.config.point import Point
from xbench.experiment.host import load_host
from xbench.experiment.planning.plan import Plan
from xbench.hardware.device_info import DeviceInfo
from xbench.inputs.mirror import Mirror
from xbench.inputs.names import original, snapshot_name
from xbench.inputs.record import Inputs
from xbench.results.rounds import Joined
from xbench.results.store import new_run_id


@dataclass(frozen=True)
class Run:
    """One command's."""

    run_id: str
    outputs: Path

    @classmethod
    def new(cls, options: RunOptions) -> "Run":
        return cls(new_run_id(), Path(options.outputs).expanduser().resolve())

    @property
    def logs(self) -> Path:
        return self.outputs / "logs" / self.run_id


class AsStored(NamedTuple):
    """What a point of an earlier round was, and must be again."""

    inputs: Mapping[str | None, Inputs]  # by test, where they are whole
    files: Mapping[str, str]  # the hash of each that its snapshots hold. Inline code goes by its hash
    mirror: Mirror | None


@dataclass(frozen=True)
class Filed:
    """Where a point's rows go, and what is known of its sources before it runs."""

    run: Run
    round: Joined
    roots: tuple[Path, ...]  # the workspaces
    snapshot: Path
    tt_metal: str  # the name of the tree that it is built with
    headers: str  # a digest of what its kernels take from that
    git_commit: str | None
    command: str = ""  # what runs this point alone
    index: int = 0
    stored: AsStored | None = None
    failed_before: frozenset[tuple[str, str | None]] = frozenset()  # the round's tests that failed with no launch


class Job(NamedTuple):
    point: Point
    filed: Filed

    def where_it_lies(self, written: str) -> Path:
        """A file that the experiment names."""
        path = original(snapshot_name(written), self.filed.roots)
        return self.mirror.inside(path) if self.mirror else path

    @property
    def mirror(self) -> Mirror | None:
        return self.filed.stored.mirror if self.filed.stored else None

    def plan(self, device: DeviceInfo) -> Plan:
        host, snapshot = self.point.definition.sections.host or "", self.filed.snapshot
        copy = snapshot / snapshot_name(host)
        return self.point.plan(device, partial(load_host, self.where_it_lies(host), copy), snapshot)
