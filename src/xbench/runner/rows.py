"""The rows that points become."""

import hashlib
import json
import socket
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from functools import lru_cache
from pathlib import Path
from typing import Any

from xbench.config.options import RunOptions
from xbench.config.point import Point
from xbench.devices.settings import DeviceSettings
from xbench.errors import ExperimentError, PointFailure
from xbench.experiment.schema.values import plain
from xbench.hardware.device_info import DeviceInfo
from xbench.results.columns import COLUMNS
from xbench.runner.worker.messages import Outcome

Row = dict[str, Any]
# Which chip or worker took a point, and how it is revived, make no difference to its result.
_SETTINGS_WITHOUT_EFFECT = {"id", "workers", "reset", "reset_timeout", "max_resets"}
_OPTIONS_WITH_EFFECT = {"verify", "time", "reps", "prof", "timeout", "preflight"}
_EXTRAS_WITHOUT_EFFECT = {"budget", "fail_fast"}


@dataclass(frozen=True)
class Run:
    run_id: str
    outputs: Path

    @property
    def logs(self) -> Path:
        return self.outputs / "logs" / self.run_id


def with_final_parameters(point: Point, info: DeviceInfo) -> tuple[Point, Outcome | None]:
    """Works out the parameters that are formulas. If one fails, also gives the point's outcome."""
    formulas = [name for name in point.parameters if name in point.definition.derived]
    if not formulas:
        return point, None
    scope = point.plan(info).scope
    try:
        final = {name: scope.read(point.parameters[name], name, _storable) for name in formulas}
    except PointFailure as failure:
        return point, Outcome(failure.status, str(failure))
    except ExperimentError as error:
        return point, Outcome.of_mistake(error)
    return replace(point, parameters=point.parameters | final, worked_out=tuple(formulas)), None


def blank_row(point: Point, run: Run, settings: DeviceSettings, info: DeviceInfo) -> Row:
    """All that is known before the point runs on that device."""
    assert point.snapshot
    definition = point.definition
    metrics = {
        name: {"unit": metric.unit, "better": metric.better, "timed": "time_us" in definition.reach[name]}
        for name, metric in definition.sections.metrics.items()
    }
    options = _options_with_effect(settings, point.options.model_dump_json())
    device = info.kind, info.arch.name, info.version, info.dispatch, info.cols, info.rows
    row = {
        "exp": point.exp,
        "round": point.round,
        "note": point.options.note,
        "run_id": run.run_id,
        "verified": [],
        "timing": "none",
        "source_digest": point.snapshot.name,
        "device": info.kind,
        "device_id": info.id,
        "device_grid": f"{info.cols}x{info.rows}",
        "arch": info.arch.name,
        "dispatch": info.dispatch,
        "device_version": info.version,
        "seed": point.options.seed,
        "hostname": socket.gethostname(),
        "git_commit": point.git_commit,
        "started_at": datetime.now(timezone.utc),
        **point.parameters,
        **point.changed_sections,
        **{key: value for key, value in point.changed_others.items() if key not in COLUMNS},
        **dict.fromkeys(metrics),
        "xb_metrics": json.dumps(metrics),
        "xb_derived": ",".join(point.worked_out),
        "xb_options": options,
        "xb_settings": _hash(options, point.options.seed, device),
        "xb_chip": settings.chip if info.kind == "emu" and not settings.model else None,
        "xb_command": point.command,
        "xb_index": point.index,
    }
    return row | _identity(point, point.snapshot.name, {})


def filled_row(blank: Row, point: Point, outcome: Outcome, outputs: Path) -> Row:
    row = blank | outcome.columns
    if outcome.parameters or row["source_digest"] != blank["source_digest"]:
        row |= outcome.parameters | _identity(point, row["source_digest"], outcome.parameters)
    if outcome.stands_for_the_point:
        row["xb_point_build"] = blank["xb_build"]
    return row | {
        "status": outcome.status,
        "message": f"{point.file}: {outcome.message}" if outcome.is_experiment_error else outcome.message,
        "xb_notes": "\n".join(outcome.notes),
        **{f"xb_{kind}_file": path.relative_to(outputs).as_posix() for kind, path in outcome.files.items()},
    }


def _identity(point: Point, source_digest: str, more: dict[str, Any]) -> Row:
    # Only the top level is sorted: the order of a mapping that holds args is the order of their slots.
    parameters = json.dumps(dict(sorted((point.parameters | point.changed_sections | more).items())), default=str)
    return {
        "xb_params": parameters,
        "point_id": _hash(parameters),
        "xb_build": _hash(source_digest, parameters, point.sections, point.headers),
    }


@lru_cache(maxsize=64)
def _options_with_effect(settings: DeviceSettings, options_json: str) -> str:
    """Those that differ from their defaults, as JSON."""
    options = RunOptions.model_validate_json(options_json)
    device = settings.model_dump(mode="json", exclude=_SETTINGS_WITHOUT_EFFECT | {"kind"}, exclude_defaults=True)
    extras = options.run.model_dump(mode="json", exclude=_EXTRAS_WITHOUT_EFFECT, exclude_defaults=True)
    return json.dumps(
        options.model_dump(mode="json", include=_OPTIONS_WITH_EFFECT, exclude_defaults=True)
        | {f"run.{key}": value for key, value in extras.items()}
        | {f"device.{key}": value for key, value in device.items()}
    )


def _storable(value: Any) -> Any:
    try:
        return json.loads(json.dumps(plain(value)))
    except TypeError:
        raise ValueError("a parameter must be a number, text or a list of them. Move this formula to `let`.") from None


def _hash(*parts: object) -> str:
    """As text, since 1 == 1.0 == True."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="backslashreplace")).hexdigest()[:16]
