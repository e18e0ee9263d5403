"""xbench compare: two rounds, or two values of a parameter, point by point."""

import argparse
import sys

from xbench.cli.store_options import parse, reading_store, thresholds
from xbench.terminal import say

EXAMPLES = """examples:
  xbench compare bres                      the last two rounds on the same device
  xbench compare bres 1 3 --diff           round 3 against round 1, with what changed in the sources
  xbench compare bres 1 3 --baseline best  every point of round 3 against the best of round 1
  xbench compare bres v1 v2 --by reader    two values of a parameter, within a round
  xbench compare bench a b --by region     the totals of two regions of a script
  xbench compare bres --by device.chip     two chips, within a round
  xbench compare bres --by device          the emulator against a card: the model's error
"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="xbench compare",
        description="Says for each point whether B is faster than A, and whether its output is the same.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("exp", metavar="EXP")
    parser.add_argument("a", metavar="A", nargs="?", help="a round (the one before B); with --by, a value")
    parser.add_argument("b", metavar="B", nargs="?", help="a round (the last); with --by, a value")
    parser.add_argument("--by", metavar="PARAMETER", help="compare two of its values within one round")
    parser.add_argument("--round", help="the round for --by (the last that has both values)")
    parser.add_argument("--device", choices=("ttnn", "emu", "sim"), help="which rows, if a round ran on several")
    parser.add_argument("--chip", help="the same for chips, such as p150")
    parser.add_argument(
        "--baseline",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set this one point of A, or its `best`, against all of B",
    )
    parser.add_argument("--force", action="store_true", help="compare across devices, dispatch modes or timing methods")
    parser.add_argument("--format", choices=("table", "json", "csv", "markdown"), default="table")
    parser.add_argument("--diff", action="store_true", help="also print what changed in the sources")
    parser.add_argument(
        "--fail-on-regression",
        action="store_true",
        help="exit with 1 if a point is slower or newly fails, or if nothing could be compared",
    )
    return parser


def main(argv: list[str]) -> int:
    args = parse(_parser(), argv)

    from xbench.analysis.selection import Setup
    from xbench.cli.compare_formats import print_comparison, print_diff
    from xbench.comparing import gate
    from xbench.comparing.question import Request, answer

    given = (args.outputs, args.exp, args.a, args.b, args.by, args.round)
    request = Request(*given, Setup(args.device, args.chip), args.ignore, args.force, thresholds(args), args.baseline)
    with reading_store():
        found = answer(request)
        objections = list(map(str, gate.objections(found))) if args.fail_on_regression else []
        messages = print_comparison(args.exp, found.comparison, args.format)
        if args.diff:
            print_diff(args.outputs, found.comparison, args.format)
        sys.stdout.flush()
    if args.fail_on_regression:
        messages += objections or [f"warning: {doubt}" for doubt in gate.doubts(found.comparison)]
    for message in messages:
        say(message)
    return 1 if objections else 0
