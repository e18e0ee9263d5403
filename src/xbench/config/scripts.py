"""The sweeps that `xbench script` and `pytest --xbench` ask for, which have no file."""

import itertools
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from xbench.config.axes import Sweeping
from xbench.config.composition import compose
from xbench.config.given_axes import has_key
from xbench.config.overrides import Override
from xbench.config.point import Script, Tests
from xbench.config.request import build_sweep, in_file, split_groups
from xbench.config.sweep import Sweep
from xbench.config.workspace import Workspace
from xbench.errors import UserError, suggest
from xbench.experiment.names import RUN_OPTIONS
from xbench.paths import shown


def script_sweeps(
    workspace: Workspace, script: str, args: Sequence[str], overrides: Sequence[Override], sweeping: Sweeping
) -> list[Sweep]:
    path = Path(os.path.abspath(os.path.expanduser(script)))
    if not path.is_file():
        beside = [shown(each) for each in path.parent.glob("*.py")]
        raise UserError(f"There is no script {script}.{suggest(shown(path), beside)}")
    sweeps = _sweeps(workspace, path.stem, shown(path), overrides, sweeping)
    return [replace(sweep, work=Script(path, tuple(args))) for sweep in sweeps]


def tests_sweep(workspace: Workspace, args: Sequence[str], overrides: Sequence[Override]) -> Sweep:
    (sweep,) = _sweeps(workspace, "pytest", "pytest", overrides, Sweeping.NONE)
    options = sweep.options()
    if options.resume or options.launcher.kind != "local":
        raise UserError("pytest --xbench runs here and now, so it has no resume= and no launcher=. Try --last-failed.")
    return replace(sweep, work=Tests((*args, *["-x"] * options.run.fail_fast), tuple(sys.path)))


def _sweeps(
    workspace: Workspace, exp: str, file: str, overrides: Sequence[Override], sweeping: Sweeping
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
            sweeps.append(build_sweep(groups | {"exp": exp}, file, config, others, sweeping))
    return sweeps
