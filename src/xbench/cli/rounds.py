"""xbench rounds: lists the stored rounds, and renames, drops or restores one."""

from __future__ import annotations

import argparse
import json
import shlex
from pathlib import Path
from typing import Any

from xbench.cli.store_options import parse_with_outputs, reading_store
from xbench.errors import UserError
from xbench.tables import Cell, print_table
from xbench.terminal import say


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="xbench rounds",
        description="Lists the stored rounds, oldest first. Renaming or dropping one changes no stored row.",
        allow_abbrev=False,
    )
    parser.add_argument("exp", metavar="EXP", nargs="?", help="list only this experiment's rounds")
    parser.add_argument("--format", choices=("table", "json"), default="table")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--dropped", action="store_true", help="list the dropped rounds instead")
    action.add_argument("--rename", nargs=2, metavar=("OLD", "NEW"), help="give a round another name")
    action.add_argument("--drop", metavar="NAME", help="hide a round and free its name")
    action.add_argument("--restore", metavar="NAME", help="undo a drop")
    return parser


def main(argv: list[str]) -> int:
    args = parse_with_outputs(_parser(), argv)

    from xbench.results.listing import describe_rounds

    with reading_store():
        is_change = any(given is not None for given in (args.rename, args.drop, args.restore))
        if is_change:
            say(_change(args))
        if is_change and args.format == "table":
            return 0
        records = describe_rounds(args.outputs, args.exp, args.dropped)
    if args.format == "json":
        print(json.dumps(records, indent=1))
    elif records:
        headers = ["round", "started (UTC)", "experiments", "devices", "rows", "ok", "failed", "note"]
        print_table(headers, map(_cells, records), left=[*headers[:4], "note"])
    else:
        say(f"{args.outputs.absolute()} holds no {'dropped rounds' if args.dropped else 'rounds'}.")
    return 0


def _change(args: argparse.Namespace) -> str:
    from xbench.results.rounds import drop_round, rename_round, restore_round

    if args.exp is not None:
        raise UserError(f"A round belongs to all experiments in its folder, so leave '{args.exp}' out.")
    if args.rename:
        rename_round(args.outputs, *args.rename)
        return f"Round {args.rename[0]} is now round {args.rename[1]}."
    if args.restore is not None:
        return f"Round {restore_round(args.outputs, args.restore)} is back."
    name = drop_round(args.outputs, args.drop)
    outputs = [] if args.outputs == Path("outputs") else ["--outputs", str(args.outputs)]
    return f"Round {args.drop} is dropped. To undo: {shlex.join(['xbench', 'rounds', '--restore', name, *outputs])}"


def _cells(record: dict[str, Any]) -> list[str | Cell]:
    return [
        record["name"],
        record["started_at"][:16].replace("T", " "),
        ", ".join(record["experiments"]),
        ", ".join(record["devices"]),
        f"{record['rows']:,}",
        f"{record['ok']:,}",
        Cell(f"{record['failed']:,}", "red" if record["failed"] else None),
        record["note"],
    ]
