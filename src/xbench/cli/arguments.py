"""The arguments that the verbs which take an experiment share."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, NoReturn

from xbench.config.workspace import Workspace
from xbench.errors import UserError

if TYPE_CHECKING:
    from xbench.config.sweep import Sweep


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str | None = None) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(prog, description=description, epilog=epilog, formatter_class=formatter, allow_abbrev=False)
        self.add_argument(
            "-cd", "--config-dir", metavar="DIR", help="the workspace or its conf/ (default: this folder)"
        )

    def take_experiment(self) -> None:
        self.add_argument("overrides", nargs="*", metavar="key=value", help="+exp=NAME, parameters and run options")
        self.add_argument(
            "-m", "--multirun", action="store_true", help="sweep: key=1,2,3, and the experiment's `sweep`"
        )

    def take_format(self) -> None:
        self.add_argument("--format", choices=("table", "json"), default="table", help="json prints nothing else")

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See `{self.prog} --help`.")


def requested(args: argparse.Namespace) -> tuple[Workspace, list[Sweep]]:
    from xbench.config.axes import Sweeping
    from xbench.config.overrides import parse_override
    from xbench.config.request import find_sweeps

    workspace = Workspace.find(args.config_dir)
    overrides = [parse_override(word) for word in args.overrides]
    return workspace, find_sweeps(workspace, overrides, Sweeping.ALL if args.multirun else Sweeping.NONE)
