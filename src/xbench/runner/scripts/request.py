"""The sweeps that `xbench script` and `pytest --xbench` ask for, which have no file."""

import itertools
import json
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from xbench.config.axes import Sweeping
from xbench.config.composition import compose
from xbench.config.given_axes import has_key
from xbench.config.overrides import Override
from xbench.config.request import build_sweep, in_file, split_groups
from xbench.config.sweep import Sweep
from xbench.config.workspace import Workspace
from xbench.errors import UserError, suggest
from xbench.experiment.names import RUN_OPTIONS, SCRIPT
from xbench.paths import BUNDLED, shown
from xbench.runner.scripts.points import ScriptSweep, StoredSweep, TestsSweep
from xbench.runner.scripts.sources import as_written_in

TESTS_SECTIONS = {SCRIPT: {"path": "pytest"}}


def script_sweeps(
    found: Workspace, script: str, args: Sequence[str], overrides: Sequence[Override], sweeping: Sweeping
) -> tuple[Workspace, list[Sweep]]:
    path = Path(os.path.abspath(os.path.expanduser(script)))
    if not path.is_file():
        beside = [shown(each) for each in path.parent.glob("*.py")]
        raise UserError(f"There is no script {script}.{suggest(shown(path), beside)}")
    workspace = from_here(found)
    line = shlex.join(args)
    keys = {
        SCRIPT: {"path": _literal(as_written_in(workspace.roots[0], path)), "args": "=args"},
        "args": _literal(f"''{line}" if line.startswith("=") else line),
    }
    sweeps = _sweeps(found, path.stem, shown(path), keys, overrides, sweeping)
    return workspace, [ScriptSweep(**_fields(sweep), args=tuple(args)) for sweep in sweeps]


def tests_sweep(found: Workspace, args: Sequence[str], overrides: Sequence[Override]) -> tuple[Workspace, TestsSweep]:
    files = [Path(word.partition("::")[0]) for word in args if word.partition("::")[0].endswith(".py")]
    (sweep,) = _sweeps(found, files[0].stem if files else "pytest", "pytest", TESTS_SECTIONS, overrides, Sweeping.NONE)
    options = sweep.options()
    if options.resume or options.launcher.kind != "local":
        raise UserError("pytest --xbench runs here and now, so it has no resume= and no launcher=. Try --last-failed.")
    return from_here(found), TestsSweep(**_fields(sweep), args=(*args, "-x") if options.run.fail_fast else tuple(args))


def stored_sweep(sweep: Sweep, rows: Sequence[Mapping[str, Any]]) -> StoredSweep:
    """What runs a script's stored rows again, all of one point."""
    stored = {}
    for row in rows:
        parameters = json.loads(row["xb_params"])
        stored[parameters["test"] if row["xb_test"] else None, parameters.get("program", 0)] = row["source_digest"]
    tests = tuple(dict.fromkeys(row["xb_test"] for row in rows if row["xb_test"]))
    return StoredSweep(**_fields(sweep), stored=stored, tests=tests)


def _sweeps(
    workspace: Workspace, exp: str, file: str, keys: dict[str, Any], overrides: Sequence[Override], sweeping: Sweeping
) -> list[Sweep]:
    choices, others = split_groups(workspace, overrides)
    for group, names in choices.items():
        if group in ("exp", "campaign"):
            raise UserError(f"{group}={names[0]}: {file} is the experiment.")
        if len(names) > 1 and sweeping is Sweeping.NONE:
            raise UserError(f"{group}={','.join(names)} names several. Add -m to run them all.")
    sweeps = []
    for chosen in itertools.product(*choices.values()):
        groups = dict(zip(choices, chosen, strict=True))
        config = compose(workspace, groups)
        for override in others:
            if not Sweep.is_option(override.key) or not (override.adds or has_key(config, override.key)):
                known = [*RUN_OPTIONS, *(f"{top}.{key}" for top in ("device", "run") for key in config[top])]
                hint = suggest(override.key, known) or " A script's own arguments go after `--`."
                raise UserError(f"{override}: there is no run option '{override.key}'.{hint}")
        with in_file(file):
            sweeps.append(build_sweep(groups | {"exp": exp}, file, config | keys, others, sweeping))
    return sweeps


def _fields(sweep: Sweep) -> dict[str, Any]:
    return {each.name: getattr(sweep, each.name) for each in fields(sweep)}


def from_here(workspace: Workspace) -> Workspace:
    """Where there is no workspace, files are named from the current folder, so that rounds survive moving it."""
    if workspace.roots[0] != BUNDLED:
        return workspace
    return replace(workspace, conf_dirs=(Path.cwd() / "conf", *workspace.conf_dirs))


def _literal(text: str) -> str:
    """Safe from interpolation, to which backslashes before `${` are escapes too."""
    first, *rest = text.split("${")
    for piece in rest:
        backslashes = len(first) - len(first.rstrip("\\"))
        first += "\\" * (backslashes + 1) + "${" + piece
    return first
