"""xbench import: stores a CSV file of tt-metal's profiler as a round."""

import argparse
import shlex
from pathlib import Path

from xbench.cli.store_options import parse_with_outputs, reading_store
from xbench.errors import UserError
from xbench.terminal import counted, say

LONGEST_NAME = 60


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="xbench import",
        description="Stores an ops_perf_results*.csv of tt-metal's profiler as a round, for `compare` and `report`.",
        allow_abbrev=False,
    )
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--exp", metavar="NAME", required=True, help="its experiment: a script's name, to compare them")
    parser.add_argument("--round", metavar="NAME", help="a new round's name, or a round to add another run to")
    parser.add_argument("--note", metavar="TEXT", help="what changed (the file's name)")
    parser.add_argument("--device-id", type=int, metavar="N", help="take only this device's lines")
    options = ("exp=", "round=", "note=")
    args = parse_with_outputs(parser, [f"--{word}" if word.startswith(options) else word for word in argv])
    if not args.exp.strip() or not args.exp.isprintable() or len(args.exp.encode()) > LONGEST_NAME:
        raise UserError(f"--exp needs a name of up to {LONGEST_NAME} plain characters.")

    from xbench.cli.totals import NOT_MEASURED, print_totals
    from xbench.paths import shown
    from xbench.profiler_csv.importing import import_file

    command = shlex.join(["xbench", "import", args.file.name, "--exp", args.exp])
    with reading_store():
        found = import_file(
            args.file.expanduser(), args.exp, args.outputs, args.round, args.note, args.device_id, command
        )
    print_totals(found.rows, [], with_regions=False)
    if any(row["timing"] == "model" for row in found.rows):
        print(NOT_MEASURED)
    for note in found.notes:
        say(note)
    say(f"{counted(len(found.rows), 'row')} stored in round {found.round} of {shown(args.outputs.absolute())}.")
    return 0
