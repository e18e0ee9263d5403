"""The table of timings, and the options that choose among its rows."""

import argparse
import csv
import hashlib
import json
import math
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.ops.holdout import base_name, is_held_out
from benchmarks.ops.work import estimated_seconds, shrunk

# The grid of each count of cores that a card gave its ops.
_GRIDS = {20: (5, 4), 64: (8, 8), 110: (11, 10), 130: (13, 10)}
PROCESSORS = ("brisc", "ncrisc", "trisc0", "trisc1", "trisc2")


@dataclass(frozen=True)
class Row:
    fields: dict[str, str]  # the table's columns, without the times of a held-out row
    source: str
    op: str
    chip: str
    grid: tuple[int, int]
    call: dict[str, Any]
    cores: int | None
    tiles: int
    is_of_one_core: bool  # the time is the longest span of any one core, and not that of the whole program
    is_held_out: bool
    measured_ns: float | None  # None if the row is held out
    measured_spans_ns: dict[str, float]  # of the processors for which the table has one
    is_shrunk: bool = False

    @property
    def key(self) -> str:
        """Rows that make the same call on the same chip share it."""
        identity = json.dumps([self.op, self.grid, self.call], sort_keys=True)
        name = self.op.removeprefix("ttnn.") if self.is_direct else base_name(self.op)
        return f"{self.chip}-{name}-{self.tiles}-{hashlib.sha256(identity.encode()).hexdigest()[:6]}"

    @property
    def is_direct(self) -> bool:
        return "python" in self.call

    @property
    def size(self) -> str:
        return f"{self.tiles} tile{'s' * (self.tiles > 1)}" if self.is_direct else "a model's"


def read(path: Path, reveal: bool = False) -> list[Row]:
    """Held-out rows get their times only with `reveal`."""
    with path.open(newline="") as file:
        return [_row(fields, reveal) for fields in csv.DictReader(file)]


def _row(fields: dict[str, str], reveal: bool) -> Row:
    call = json.loads(fields["call"])
    held_out = is_held_out(fields["source"], fields["op"], fields["family"], call)
    if held_out and not reveal:
        fields = {name: text for name, text in fields.items() if not name.endswith("_ns")}
    known = {name: float(text) for name in ("kernel", *PROCESSORS) if (text := fields.get(f"{name}_ns"))}
    return Row(
        fields=fields,
        source=fields["source"],
        op=fields["op"],
        chip="n150" if fields["arch"] == "wormhole" else "p100" if fields["card"].startswith("p100") else "p150",
        grid=_GRIDS[int(fields["grid_cores"])],
        call=call,
        cores=int(fields["cores"]) if fields["cores"] else None,
        tiles=int(fields["tiles"]),
        is_of_one_core="any one core" in fields["measure"],
        is_held_out=held_out,
        measured_ns=known.pop("kernel", None),
        measured_spans_ns=known,
    )


def add_filters(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("which rows")
    group.add_argument("--source", metavar="REGEX", default=".*", help="matches the whole name")
    group.add_argument("--chip", choices=("p100", "p150", "n150"))
    group.add_argument("--op", metavar="REGEX", default=".*", help="matches the whole name, with or without `ttnn.`")
    group.add_argument("--key", metavar="REGEX", default="", help="is searched for in the name that is printed")
    group.add_argument("--tiles", type=int, nargs="+")
    group.add_argument("--side", choices=("fitted", "held-out"))
    group.add_argument("--work", type=float, default=math.inf, metavar="SECONDS", help="the most, guessed from shapes")
    group.add_argument("--shrink", type=float, metavar="SECONDS", help="cuts calls down to that work, for the checks")
    group.add_argument("--every", type=int, default=1, metavar="N", help="takes every Nth call of those left")


def chosen(rows: list[Row], options: argparse.Namespace) -> list[Row]:
    left = [
        row
        for row in (_shrunk(each, options.shrink) if options.shrink else each for each in rows)
        if re.fullmatch(options.source, row.source)
        and options.chip in (None, row.chip)
        and re.fullmatch(rf"(?:ttnn\.)?(?:{options.op})", row.op)
        and re.search(options.key, row.key)
        and row.tiles in (options.tiles or [row.tiles])
        and options.side in (None, "held-out" if row.is_held_out else "fitted")
        and estimated_seconds(row.op, row.call) <= options.work
    ]
    keys = set(list(dict.fromkeys(row.key for row in left))[:: options.every])
    return [row for row in left if row.key in keys]


def _shrunk(row: Row, seconds: float) -> Row:
    call = shrunk(row.op, row.call, seconds)
    return row if call is row.call else replace(row, call=call, is_shrunk=True, measured_ns=None, measured_spans_ns={})
