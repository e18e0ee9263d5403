"""`xbench rerun EXP [A B]`: measures stored rounds again."""

import shlex
import signal

from xbench.cli.arguments import Parser
from xbench.cli.run import only_results_on_output
from xbench.config.workspace import Workspace
from xbench.errors import UserError
from xbench.terminal import say


def main(argv: list[str]) -> int:
    parser = Parser("xbench rerun", "Run stored rounds again from their own sources, interleaved, on today's device.")
    parser.add_argument("exp", help="the experiment")
    parser.add_argument(
        "words", nargs="*", metavar="ROUND|key=value", help="rounds (default: the last two), run options"
    )
    parser.add_argument("--passes", type=int, default=3, metavar="N", help="how often each point runs (default: 3)")
    parser.add_argument("--outputs", metavar="DIR", help="the same as outputs=DIR")
    parser.take_format()
    args = parser.parse_intermixed_args(argv)
    if not 1 <= args.passes <= 1000:
        raise UserError("--passes must be from 1 to 1000.")

    from xbench.cli.table import print_outcome
    from xbench.config.overrides import parse_override
    from xbench.config.request import without_experiment
    from xbench.runner.launchers.rerun import rerun
    from xbench.runner.tally import Interrupted

    words = [*args.words, *([f"outputs={args.outputs}"] if args.outputs else [])]
    workspace = Workspace.find(args.config_dir)
    base = without_experiment(workspace, [parse_override(word) for word in words if "=" in word])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with only_results_on_output(args.format):
            tally = rerun(args.exp, [word for word in words if "=" not in word], base, args.passes, workspace)
    except Interrupted as interruption:
        print_outcome(interruption.tally, args.format)
        raise
    print_outcome(tally, args.format)
    if len(tally.rounds) == 2:
        outputs = [word for word in words if word.startswith("outputs=")]
        say(f"Next: {shlex.join(['xbench', 'compare', args.exp, *tally.rounds, *outputs])}")
    return tally.exit_status
