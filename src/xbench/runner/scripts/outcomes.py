"""The rows of a script's run, or of one test."""

from pathlib import Path
from typing import Any

from xbench.config.point import Point
from xbench.errors import ExperimentError, Invalid, PointFailure
from xbench.experiment.planning.launch import Launch
from xbench.experiment.verifying.metrics import work_out_metrics
from xbench.hardware.device_info import DeviceInfo
from xbench.paths import shown
from xbench.runner.scripts.points import ScriptPoint
from xbench.runner.scripts.sources import as_stored, store
from xbench.runner.worker.messages import Outcome
from xbench.runner.worker.noise import summarise
from xbench.scripts.messages import Launched, Trial

CHECK = "script"
NO_LAUNCH = "launched no program, so there is nothing to time. xbench measures what ttnn.generic_op launches."


def outcomes_of(trial: Trial, point: Point, info: DeviceInfo, outputs: Path) -> list[Outcome]:
    """A trial that launched nothing has one outcome, which says why."""
    assert trial.status
    programs = trial.programs or [Launched(0, {}, {})]
    status, message = trial.status, trial.message
    if status == "ok" and not trial.programs:
        status, message = Invalid.status, f"{shown(trial.file)} {NO_LAUNCH}"
    if status == "mismatch" and (cause := next((each.unwritten for each in programs if each.unwritten), None)):
        message = f"{message}\n{cause}"
    if isinstance(point, ScriptPoint) and point.stored:
        try:
            round_name, digests = point.round, as_stored(point, trial, programs, outputs)
        except Invalid as refusal:
            return [Outcome(Invalid.status, str(refusal) if status == "ok" else message)]
    else:
        round_name, digests = store(point, trial, programs, outputs)
    info = trial.info or info
    shared: dict[str, Any] = {"round": round_name, "device_grid": f"{info.cols}x{info.rows}"}
    shared |= {
        "xb_script": shown(trial.file),
        **({"exp": trial.file.stem, "xb_test": f"{shown(trial.file)}::{trial.test_name}"} if trial.test else {}),
    }
    outcomes = []
    for program, digest in zip(programs, digests, strict=True):
        columns = shared | {"source_digest": digest, "output_digest": program.output_digest}
        outcome = Outcome(status, message, columns, notes=[*trial.notes, *program.notes])
        outcome.notes += [program.unwritten] if program.unwritten and status == "ok" else []
        outcome.parameters = {"test": trial.test_name} if trial.test else {}
        outcome.parameters |= {"program": program.number} if trial.programs else {}
        outcomes.append(_measured(outcome, program, point, info) if status == "ok" else outcome)
    return outcomes


def _measured(outcome: Outcome, program: Launched, point: Point, info: DeviceInfo) -> Outcome:
    timing, columns = program.timing, dict(outcome.columns)
    counters = timing.observations.counters if timing else {}
    times = summarise(timing) if timing and timing.samples_us and point.options.time else None
    notes = [*outcome.notes, *(times.warnings if times else ())]
    launch = Launch(point.plan(info), (), {})
    launch.scope = launch.scope.within({"program": program.number})
    try:
        columns |= work_out_metrics(launch, times.usable_us if times else None, counters, notes.append)
    except (ExperimentError, PointFailure) as error:
        failed = Outcome.of_mistake(error) if isinstance(error, ExperimentError) else Outcome(error.status, str(error))
        failed.columns, failed.parameters = outcome.columns, outcome.parameters
        return failed
    columns |= {f"xb_{name}": value for name, value in counters.items()} | (times.columns() if times else {})
    columns["verified"] = [CHECK]
    return Outcome("ok", "", columns, dict(timing.observations.files) if timing else {}, notes, outcome.parameters)
