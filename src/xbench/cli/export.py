"""xbench export: writes a round as a CSV file of tt-metal's profiler."""

import argparse
from pathlib import Path

from xbench.cli.store_options import parse_with_outputs, reading_store
from xbench.terminal import say


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="xbench export",
        description="Writes a round in the form of tt-metal's ops_perf_results*.csv, which tt-perf-report reads.",
        allow_abbrev=False,
    )
    parser.add_argument("exp", metavar="NAME", help="the experiment")
    parser.add_argument("--file", type=Path, required=True, help="where to write it")
    parser.add_argument("--round", help="which round (the last)")
    parser.add_argument("--device", choices=("ttnn", "emu"), help="which rows, if a round ran on several")
    parser.add_argument("--chip", help="the same for chips, such as p150")
    args = parse_with_outputs(parser, argv)

    from xbench.analysis.selection import Setup
    from xbench.profiler_csv.exporting import export_round

    with reading_store():
        notes = export_round(args.file.expanduser(), args.exp, args.outputs, args.round, Setup(args.device, args.chip))
    for note in notes:
        say(note)
    return 0
