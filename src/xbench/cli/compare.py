"""xbench compare: two rounds, or two values of a parameter, point by point."""

import argparse

from xbench.cli.store_options import parse, reading_store, thresholds
from xbench.terminal import counted, say

EXAMPLES = """examples:
  xbench compare bres                      the last two rounds on the same device
  xbench compare bres 1 3                  round 3 against round 1
  xbench compare bres v1 v2 --by reader    two values of a parameter, within a round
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
    parser.add_argument("--force", action="store_true", help="compare across devices, dispatch modes or timing methods")
    parser.add_argument("--format", choices=("table", "json", "csv", "markdown"), default="table")
    parser.add_argument(
        "--fail-on-regression", action="store_true", help="exit with 1 if a point is slower or newly fails"
    )
    return parser


def main(argv: list[str]) -> int:
    args = parse(_parser(), argv)

    from xbench.analysis import summary
    from xbench.cli import compare_formats as formats
    from xbench.results.request import find_comparison

    with reading_store():
        comparison = find_comparison(
            args.outputs,
            args.exp,
            args.a,
            args.b,
            by=args.by,
            round=args.round,
            device=args.device,
            ignore=args.ignore,
            force=args.force,
            thresholds=thresholds(args),
        )
        axes = [name for name in comparison.axes if name != args.by]
        messages = comparison.notes
        if args.format == "table":
            formats.print_as_table(args.exp, comparison, axes)
            text = ""
        elif args.format == "markdown":
            text = formats.as_markdown(args.exp, comparison, axes)
        else:
            text = formats.as_json(comparison) if args.format == "json" else formats.as_csv(comparison)
            messages = [*summary.heading(args.exp, comparison), *summary.conclusions(comparison, axes), *messages]
    print(text, end="", flush=True)
    for message in messages:
        say(message)
    if args.fail_on_regression and comparison.regressions:
        say(f"Regression: {counted(comparison.regressions, 'point')} slower or newly failing.")
        return 1
    return 0
