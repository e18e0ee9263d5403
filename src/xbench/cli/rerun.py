"""`xbench rerun EXP [A B]`: measures stored rounds again, or just their best points."""

from __future__ import annotations

import argparse
import shlex
import signal
from pathlib import Path
from typing import TYPE_CHECKING

from xbench.cli.arguments import Parser
from xbench.cli.run import only_results_on_output
from xbench.config.workspace import Workspace
from xbench.errors import UserError
from xbench.terminal import say

if TYPE_CHECKING:
    from xbench.analysis.results import Result


def main(argv: list[str]) -> int:
    parser = Parser("xbench rerun", "Run stored rounds again from their own sources, interleaved, on today's device.")
    parser.add_argument("exp", help="the experiment")
    parser.add_argument(
        "words", nargs="*", metavar="ROUND|key=value", help="rounds (default: the last two), run options"
    )
    parser.add_argument("--passes", type=int, default=3, metavar="N", help="how often each point runs (default: 3)")
    parser.add_argument("--outputs", metavar="DIR", help="the same as outputs=DIR")
    parser.take_format()
    best = parser.add_argument_group("taking the best modelled points to a card: xbench rerun EXP --top N device=ttnn")
    best.add_argument("--top", type=int, metavar="N", help="only the best N, by default of the latest modelled round")
    best.add_argument("--metric", metavar="NAME", help="what they are best in (default: total_us)")
    best.add_argument("--chip", help="whose modelled times count, if the round has several")
    best.add_argument("--where", action="append", default=[], metavar="NAME=VALUE", help="rank only such points")
    args = parser.parse_intermixed_args(argv)
    if not 1 <= args.passes <= 1000:
        raise UserError("--passes must be from 1 to 1000.")
    if args.top is None and (args.metric or args.chip or args.where):
        raise UserError("--metric, --chip and --where say which points --top N takes. Give that too.")
    if args.top is not None and args.top < 1:
        raise UserError(f"--top is a number of points, 1 or more, not {args.top}.")
    if odd := [word for word in args.where if "=" not in word]:
        raise UserError(f"--where takes NAME=VALUE, not '{odd[0]}'.")

    from xbench.cli.table import print_outcome
    from xbench.config.overrides import parse_override
    from xbench.config.request import without_experiment
    from xbench.runner.launchers.rerun import rerun
    from xbench.runner.tally import Interrupted

    words = [*args.words, *([f"outputs={args.outputs}"] if args.outputs else [])]
    workspace = Workspace.find(args.config_dir)
    base = without_experiment(workspace, [parse_override(word) for word in words if "=" in word])
    rounds, only = [word for word in words if "=" not in word], None
    if args.top:
        rounds, only = _best(args, rounds, Path(base.options().outputs).expanduser())
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with only_results_on_output(args.format):
            tally = rerun(args.exp, rounds, base, args.passes, workspace, only)
    except Interrupted as interruption:
        print_outcome(interruption.tally, args.format)
        raise
    print_outcome(tally, args.format)
    outputs = [word for word in words if word.startswith("outputs=")]
    if len(tally.rounds) == 2:
        say(f"Next: {shlex.join(['xbench', 'compare', args.exp, *tally.rounds, *outputs])}")
    elif args.top and any(row["device"] == "ttnn" for row in tally.rows):
        say(f"Next: {shlex.join(['xbench', 'compare', args.exp, '--by', 'device', '--round', *rounds, *outputs])}")
    return tally.exit_status


def _best(args: argparse.Namespace, rounds: list[str], outputs: Path) -> tuple[list[str], list[Result]]:
    from xbench.cli.store_options import reading_store
    from xbench.comparing.shortlist import Contest, shortlists

    contest = Contest(args.metric or Contest.metric, args.chip, dict(word.split("=", 1) for word in args.where))
    with reading_store():
        found = shortlists(outputs, args.exp, rounds, args.top, contest)
    for remark in (remark for each in found for remark in each.remarks):
        say(remark)
    return [each.round for each in found], [point for each in found for point in each.points]
