"""A run's points as the parent holds them, and the rows that they become."""

import hashlib
import json
import socket
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from typing import Any

from xbench.config.variant import PointConfig, Variant
from xbench.devices.settings import DeviceSettings
from xbench.errors import ExperimentError, PointFailure
from xbench.experiment.host import load_host
from xbench.experiment.sources import snapshot_name
from xbench.experiment.values import plain
from xbench.hardware.device_info import DeviceInfo
from xbench.results.columns import COLUMNS
from xbench.results.snapshots import snapshot_path
from xbench.runner.precheck import point_at
from xbench.runner.used_files import choice
from xbench.runner.worker.messages import Job, Outcome

# Which chip or worker took a point, and how it is revived, make no difference to its result.
_SETTINGS_WITHOUT_EFFECT = {"id", "workers", "reset", "reset_timeout", "max_resets"}
_OPTIONS_WITH_EFFECT = {"seed", "verify", "time", "reps", "prof", "timeout", "preflight"}


@dataclass(frozen=True)
class Run:
    run_id: str
    outputs: Path

    @property
    def logs(self) -> Path:
        return self.outputs / "logs" / self.run_id


@dataclass(frozen=True)
class Batch:
    """A variant whose sources are snapshotted, in its round."""

    variant: Variant
    round: str
    git_commit: str | None
    file_keys: tuple[str, ...]
    digests: Mapping[str, str]  # by the choice of those keys


@dataclass(frozen=True)
class Task:
    index: int
    batch: Batch
    point: dict[str, Any]

    @property
    def config(self) -> PointConfig:
        return self.batch.variant.at(self.point)


def tasks_of(batches: Sequence[Batch]) -> Iterator[Task]:
    pairs = ((batch, point) for batch in batches for point in batch.variant.points())
    return (Task(index, batch, point) for index, (batch, point) in enumerate(pairs))


class Attempt:
    """A task on one device, where its parameters have their final values."""

    def __init__(self, task: Task, run: Run, settings: DeviceSettings, info: DeviceInfo) -> None:
        self.task, self._run, self._info = task, run, info
        self._config = config = task.config
        self._started_at = datetime.now(timezone.utc)
        self._digest = task.batch.digests[choice(task.batch.file_keys, task.point)]
        self._snapshot = snapshot_path(run.outputs, self._digest)
        self.parameters = dict(config.parameters)
        self.early_outcome = self._resolve_parameters()

        self._identity = json.dumps(self.parameters | config.changed_sections, sort_keys=True, default=str)
        self._point_id = _hash(self._identity)
        self._settings = _hash(
            settings.model_dump_json(exclude=_SETTINGS_WITHOUT_EFFECT)
            + config.options.model_dump_json(include=_OPTIONS_WITH_EFFECT)
            + repr((info.version, info.dispatch, info.cols, info.rows))
        )

    @property
    def key(self) -> tuple[str, ...]:
        """Attempts with the same key would give the same result."""
        return self.task.batch.variant.exp, self._point_id, self._digest, self._settings

    def job(self) -> Job:
        options = self._config.options
        return Job(
            sections=self._config.sections,
            parameters=self.parameters,
            snapshot=self._snapshot,
            file_stem=self._run.logs / f"point-{self.task.index}",
            seed=options.seed,
            verify=options.verify,
            time=options.time,
            reps=options.reps,
            prof=options.prof,
            budget_s=options.run.budget,
            preflight=options.preflight,
            timeout_s=options.timeout,
        )

    def row(self, outcome: Outcome) -> dict[str, Any]:
        config, info, batch = self._config, self._info, self.task.batch
        metrics = {
            name: {"unit": m.unit, "better": m.better, "timed": "time_us" in config.definition.reach[name]}
            for name, m in config.definition.sections.metrics.items()
        }
        return {
            "exp": batch.variant.exp,
            "round": batch.round,
            "note": config.options.note,
            "run_id": self._run.run_id,
            "point_id": self._point_id,
            "status": outcome.status,
            "message": f"{batch.variant.file}: " * outcome.is_experiment_error + outcome.message,
            "verified": [],
            "timing": "none",
            "source_digest": self._digest,
            "device": info.kind,
            "device_id": info.id,
            "device_grid": f"{info.cols}x{info.rows}",
            "arch": info.arch.name,
            "dispatch": info.dispatch,
            "device_version": info.version,
            "seed": config.options.seed,
            "hostname": socket.gethostname(),
            "git_commit": batch.git_commit,
            "started_at": self._started_at,
            **self.parameters,
            **config.changed_sections,
            **{key: value for key, value in config.changed_others.items() if key not in COLUMNS},
            **dict.fromkeys(metrics),
            **outcome.columns,
            **{
                f"xb_{kind}_file": path.relative_to(self._run.outputs).as_posix()
                for kind, path in outcome.files.items()
            },
            "xb_params": self._identity,
            "xb_metrics": json.dumps(metrics),
            "xb_settings": self._settings,
            "xb_notes": "\n".join(outcome.notes),
            "xb_index": self.task.index,
        }

    def _resolve_parameters(self) -> Outcome | None:
        definition = self._config.definition
        if formulas := [name for name in self.parameters if name in definition.derived]:
            host = partial(load_host, self._snapshot / snapshot_name(definition.sections.host or ""))
            scope = point_at(self._config, self._info, host).scope
            try:
                self.parameters |= {name: scope.read(self.parameters[name], name, _storable) for name in formulas}
            except PointFailure as failure:
                return Outcome(failure.status, str(failure))
            except ExperimentError as error:
                return Outcome("invalid", str(error), is_experiment_error=True)
        return None


def _storable(value: Any) -> Any:
    try:
        return json.loads(json.dumps(plain(value)))
    except TypeError:
        raise ValueError("a parameter must be a number, text or a list of them. Move this formula to `let`.") from None


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
