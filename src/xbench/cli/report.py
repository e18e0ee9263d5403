"""xbench report: one HTML file of the stored rounds."""

import argparse
from pathlib import Path
from urllib.parse import quote

from xbench.cli.store_options import parse, reading_store, thresholds
from xbench.errors import UserError

# Filesystems allow 255 bytes.
MAX_NAME = 200


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="xbench report",
        description="Writes one HTML file that works offline, and prints its path.",
        allow_abbrev=False,
    )
    parser.add_argument("exp", metavar="EXP", nargs="?", help="one experiment (all)")
    parser.add_argument("--file", type=Path, help="where to write it (report.html or report-EXP.html, in outputs)")
    args = parse(parser, argv)

    from xbench.report.page import render

    name = "report.html" if args.exp is None else f"report-{quote(args.exp, safe='')[:MAX_NAME]}.html"
    path = (args.file or args.outputs / name).expanduser().absolute()
    with reading_store() as caught:
        page = render(args.outputs, args.exp, path.parent, thresholds(args), args.ignore, caught)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Choose another place with --file.") from error
    print(path)
    return 0
