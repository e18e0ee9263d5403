"""The rows that points become."""

import json
import socket
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from xbench.config.commands import options_with_effect
from xbench.config.point import Point
from xbench.devices.settings import DeviceSettings
from xbench.digests import digest_of
from xbench.errors import ExperimentError, PointFailure
from xbench.experiment.schema.values import plain
from xbench.findings import joined_notes
from xbench.hardware.device_info import DeviceInfo
from xbench.inputs.record import Inputs
from xbench.measuring.outcome import Outcome
from xbench.results.columns import COLUMNS
from xbench.runner.jobs import Job
from xbench.scripts.choosing import LOOKALIKE, chosen_ttnn

Row = dict[str, Any]


def with_final_parameters(job: Job, info: DeviceInfo) -> tuple[Job, Outcome | None]:
    """Works out the parameters that are formulas. If one fails, also gives the point's outcome."""
    point = job.point
    formulas = [name for name in point.parameters if name in point.definition.derived]
    if not formulas:
        return job, None
    scope = job.plan(info).scope
    try:
        final = {name: scope.read(point.parameters[name], name, _storable) for name in formulas}
    except (PointFailure, ExperimentError) as error:
        return job, Outcome().fail(error)
    return job._replace(point=replace(point, parameters=point.parameters | final, worked_out=tuple(formulas))), None


def ttnn_of(point: Point, settings: DeviceSettings) -> str | None:
    """None for a point that calls none itself."""
    has_op = any(kernel.op is not None for kernel in point.definition.sections.kernels.values())
    return chosen_ttnn(settings, point.options.run.ttnn) if point.is_script or has_op else None


def blank_row(job: Job, settings: DeviceSettings, info: DeviceInfo) -> Row:
    """All that is known before the point runs on that device."""
    point, filed = job
    definition = point.definition
    metrics = {
        name: {"unit": metric.unit, "better": metric.better, "timed": "time_us" in definition.reach[name]}
        for name, metric in definition.sections.metrics.items()
    }
    options = json.dumps(options_with_effect(point.options, settings))
    device: tuple[object, ...] = (
        info.kind,
        info.arch.name,
        info.version,
        info.dispatch,
        info.cols,
        info.rows,
        *info.instruments,
    )
    ttnn = ttnn_of(point, settings)
    # Installing ttnn changes what a script's rows are.
    device += (ttnn,) if info.kind == "emu" and ttnn not in (None, LOOKALIKE) else ()
    return {
        "exp": point.exp,
        "round": filed.round.name,
        "note": point.options.note,
        "run_id": filed.run.run_id,
        "verified": [],
        "timing": "none",
        "source_digest": filed.snapshot.name,
        "device": info.kind,
        "device_id": info.id,
        "arch": info.arch.name,
        **info.as_opened(),
        "device_version": info.version,
        "seed": point.options.seed,
        "hostname": socket.gethostname(),
        "git_commit": filed.git_commit,
        "started_at": datetime.now(timezone.utc),
        **point.parameters,
        **point.changed_sections,
        **{key: value for key, value in point.changed_others.items() if key not in COLUMNS},
        **dict.fromkeys(metrics),
        "xb_round_id": filed.round.id,
        "xb_metrics": json.dumps(metrics),
        "xb_derived": ",".join(point.worked_out),
        "xb_options": options,
        "xb_settings": digest_of(options, point.options.seed, device),
        "xb_chip": settings.chip if info.kind == "emu" and not settings.model else None,
        "xb_ttnn": ttnn,
        "xb_tt_metal": filed.tt_metal if info.kind == "emu" else None,
        "xb_command": filed.command,
        "xb_index": filed.index,
    }


def declared_inputs(job: Job) -> Inputs:
    point = job.point
    return Inputs(
        _build(job, job.filed.snapshot.name, _parameters(job, {})), from_environment=[*point.from_environment]
    )


def filled_row(blank: Row, job: Job, outcome: Outcome, inputs: Inputs) -> Row:
    row = blank | outcome.columns | outcome.parameters | outcome.results()
    parameters, outputs = _parameters(job, outcome.parameters), job.filed.run.outputs
    script = Path(row["xb_script"]) if job.point.work and "xb_script" in row else Path()
    apart = [each for each in (script.parent != Path() and script, row.get("xb_region")) if each]
    return row | {
        "status": outcome.status,
        "message": f"{job.point.file}: {outcome.message}" if outcome.is_experiment_error else outcome.message,
        "point_id": digest_of(parameters, *apart),
        "xb_params": parameters,
        "xb_inputs": inputs.to_json(),
        "xb_build": _build(job, row["source_digest"], parameters, inputs.digest),
        "xb_notes": joined_notes(outcome.notes),
        **{f"xb_{kind}_file": path.relative_to(outputs).as_posix() for kind, path in outcome.files.items()},
    }


def _parameters(job: Job, more: dict[str, Any]) -> str:
    # Only the top level is sorted: the order of a mapping that holds args is the order of their slots.
    return json.dumps(dict(sorted((job.point.parameters | job.point.changed_sections | more).items())), default=str)


def _build(job: Job, source_digest: str, parameters: str, learnt: str = "") -> str:
    return digest_of(source_digest, parameters, job.point.sections, job.filed.headers + learnt)


def _storable(value: Any) -> Any:
    try:
        return json.loads(json.dumps(plain(value)))
    except TypeError:
        raise ValueError("a parameter must be a number, text or a list of them. Move this formula to `let`.") from None
