"""`xbench script FILE`: runs a ttnn script, unchanged, as an experiment."""

from argparse import Namespace
from contextlib import ExitStack

from xbench.cli.arguments import Parser
from xbench.cli.run import EPILOG, carry_out, only_results_on_output
from xbench.config.workspace import Workspace

DESCRIPTION = """\
Runs a Python script that launches kernels with ttnn.generic_op, and stores a row for each distinct program.
The script's own assertions are the check. Without a card, `import ttnn` gives it a look-alike over the emulator.

  xbench script bench.py -- mode=rc sb=16384    what follows `--` is the script's command line
  xbench script bench.py note="deeper CBs"      after an edit: the next round
  xbench compare bench"""


def main(argv: list[str]) -> int:
    split = argv.index("--") if "--" in argv else len(argv)
    parser = Parser("xbench script", DESCRIPTION, EPILOG)
    parser.add_argument("script", help="the Python file")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="run options")
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep run options: device.chip=p150,n150")
    parser.take_format()
    args, strays = parser.parse_known_intermixed_args(argv[:split])
    # A run option may come first, as in `xbench device=emu script bench.py`.
    words = [args.script, *args.overrides]
    script = next((word for word in words if "=" not in word or word.endswith(".py")), None)
    if script is None:
        parser.error("name the script to run")
    words.remove(script)
    if strays := strays + [word for word in words if "=" not in word and not word.startswith("~")]:
        parser.error(f"{strays[0]} is no run option. The script's own arguments go after `--`")

    from xbench.runner.worker.early import head_start, script_process

    with ExitStack() as stack:
        with only_results_on_output(args.format):
            stack.enter_context(head_start(script_process))
        return _run(args, script, words, argv[split + 1 :], argv)


def _run(args: Namespace, script: str, words: list[str], own_args: list[str], argv: list[str]) -> int:
    from xbench.config.axes import Sweeping
    from xbench.config.overrides import parse_override
    from xbench.runner.scripts.request import script_sweeps

    overrides = [parse_override(word) for word in words]
    sweeping = Sweeping.ALL if args.multirun else Sweeping.NONE
    workspace, sweeps = script_sweeps(Workspace.find(args.config_dir), script, own_args, overrides, sweeping)
    return carry_out(workspace, sweeps, args.format, ["script", *argv]).exit_status
