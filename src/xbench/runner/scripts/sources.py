"""A script's snapshots and rounds. Which files it uses is known only once it has run."""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from xbench.config.point import Point
from xbench.errors import ExperimentError, Invalid
from xbench.experiment.names import SCRIPT
from xbench.experiment.planning.plan import Plan
from xbench.experiment.schema import values
from xbench.experiment.sources.tree import KERNELS, SourceTree, snapshot_name
from xbench.results.catalog import Catalog, named
from xbench.results.rounds import join_round
from xbench.results.snapshots import read_snapshot, save_snapshot
from xbench.runner.scripts.mirror import inside, original
from xbench.runner.scripts.points import ScriptPoint, Tests
from xbench.scripts.messages import Launched, Trial
from xbench.terminal import say

# Sections that describe a program or check it, as the script itself does.
_NOT_BESIDE_A_SCRIPT = ("tensors", "cbs", "semaphores", "checks", "repeats", "baseline", "timer")


def command_line(point: Point, plan: Plan, mirror: Path | None) -> tuple[Path, tuple[str, ...]]:
    """The script where it lies, and its arguments."""
    assert plan.sections.script
    if mirror:
        script = inside(mirror, original(point.roots[0], snapshot_name(_written_path(plan))))
    else:
        script = SourceTree(point.roots).path(_written_path(plan), "script.path")
    return Path(os.path.abspath(script)), plan.scope.read(plan.sections.script.args, "script.args", _words)


def _written_path(plan: Plan) -> str:
    assert plan.sections.script
    return plan.scope.read(plan.sections.script.path, "script.path", values.text)


def _words(value: Any) -> tuple[str, ...]:
    """Text is split as a shell would. A list's items are one word each, and nested lists are spliced flat."""
    return tuple(shlex.split(value) if isinstance(value, str) else _flat(values.plain(value)))


def _flat(value: Any) -> list[str]:
    if isinstance(value, dict) or value is None:
        raise ValueError(f"an argument is a number or text, not {value}.")
    return [word for item in value for word in _flat(item)] if isinstance(value, list | tuple) else [str(value)]


def _check(point: Point) -> None:
    for section in _NOT_BESIDE_A_SCRIPT:
        if section in point.sections:
            raise ExperimentError(section, f"has no use beside `{SCRIPT}`, which builds and checks its own programs.")
    if "program" in point.parameters:
        raise ExperimentError("program", "this is the parameter that numbers a script's programs. Rename yours.")
    if point.options.search.metric:
        raise ExperimentError("search", "a script has a row for each program, so no one value to search on. Use -m.")


def as_written_in(root: Path, path: Path) -> str:
    """As an experiment in that workspace would name the file."""
    return os.path.relpath(path, root / KERNELS) if path.is_relative_to(root) else str(path)


def files_beforehand(point: Point, plan: Plan, sources: SourceTree) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The script, and whatever it used in the latest round as that is now. So an edit opens just one round."""
    _check(point)
    catalog = Catalog(Path(point.options.outputs).expanduser())
    rounds = [each for each in catalog.all_rounds if not each.dropped]
    rounds = (named(point.options.round, rounds) if point.options.round else rounds)[-1:]
    prefix = _usage(point, "")
    names = [name.removeprefix(prefix) for each in rounds for name in each.files if name.startswith(prefix)]
    known = {name: content for name in names if (content := sources.content_if_there(name)) is not None}
    if isinstance(point, Tests):
        return {}, known
    script = sources.path(_written_path(plan), "script.path")
    return _named(sources.roots, {Path(os.path.abspath(script)): script.read_bytes()}), known


def _usage(point: Point, name: str) -> str:
    """An entry of a round that never changes, and says whose file that is."""
    return f"{point.exp} uses {name}"


def store(point: Point, trial: Trial, programs: Sequence[Launched], outputs: Path) -> tuple[str, list[str]]:
    """The trial's round, and the source digest of each of its programs."""
    assert point.snapshot
    shared = read_snapshot(outputs, point.snapshot.name) | _named(point.roots, trial.modules)
    entries, digests = dict(shared), []
    for program in programs:
        kept = _named(point.roots, program.kept)
        generated = _generated(trial, program)
        digests.append(save_snapshot(outputs, shared | kept | generated))
        # What a script writes may differ with its arguments and its chip, within one round.
        setting = {**point.parameters, **point.changed_sections, "test": trial.test, "program": program.number}
        setting["chip"] = trial.info and f"{trial.info.arch.label} {trial.info.cols}x{trial.info.rows}"
        label = " ".join(f"{key}={value}" for key, value in setting.items() if value not in (None, ""))
        entries |= kept | {f"{name} at {label}": text for name, text in generated.items()}
    used = [
        *_named(point.roots, trial.modules),
        *(name for each in programs for name in _named(point.roots, each.kept)),
    ]
    entries |= {_usage(point, name): b"" for name in used}
    name, changed = join_round(outputs, entries, point.options.round, point.options.note)
    if changed:
        say(f"Round {name} opens, since these changed: {', '.join(changed)}")
    return name, digests


def as_stored(point: ScriptPoint, trial: Trial, programs: Sequence[Launched], outputs: Path) -> list[str]:
    """The source digests of a stored round's programs, which these must be again."""
    digests = []
    for program in programs:
        if (digest := point.stored.get((trial.test_name, program.number))) is None:
            raise Invalid(f"it launched a program {program.number}, which round {point.round} does not have.")
        files = read_snapshot(outputs, digest)
        used = _named(point.roots, trial.modules | program.kept) | _generated(trial, program)
        # Other modules may be loaded when tests run by themselves, but no other kernels.
        foreign = (_named(point.roots, program.kept) | _generated(trial, program)).keys() - files.keys()
        if changed := [
            name for name, content in used.items() if name in foreign or files.get(name, content) != content
        ]:
            raise Invalid(
                f"{', '.join(changed)} of program {program.number} is not as in round {point.round}. A script gets "
                "stored files only where it names them from __file__ or from the current folder."
            )
        digests.append(digest)
    return digests


def _generated(trial: Trial, program: Launched) -> dict[str, bytes]:
    return {f"generated/{trial.file.stem}/{name}": text for name, text in program.generated.items()}


def _named(roots: Sequence[Path], files: Mapping[Path, bytes]) -> dict[str, bytes]:
    return {snapshot_name(as_written_in(roots[0], path)): content for path, content in files.items()}
