"""`xbench script FILE`: runs a ttnn script, unchanged, as an experiment."""

from xbench.cli.arguments import Parser
from xbench.cli.run import EPILOG, carry_out
from xbench.config.workspace import Workspace

DESCRIPTION = """\
Runs a Python script that launches stock ops or its own kernels with ttnn, and stores a row for each distinct program.
The script's own assertions are the check. Without a card, your ttnn drives the emulator, or else a look-alike does.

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

    from xbench.runner.worker.process import head_start

    with head_start():
        from xbench.config.axes import Sweeping
        from xbench.config.overrides import parse_override
        from xbench.config.scripts import script_sweeps

        workspace, sweeping = Workspace.find(args.config_dir), Sweeping.ALL if args.multirun else Sweeping.NONE
        sweeps = script_sweeps(workspace, script, argv[split + 1 :], [parse_override(word) for word in words], sweeping)
        return carry_out(workspace, sweeps, args.format, ["script", *argv]).exit_status
