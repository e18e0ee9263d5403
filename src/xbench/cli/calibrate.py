"""`xbench calibrate`: fits the emulator's NoC, DRAM and launches to a card, and writes a file for device.model."""

from __future__ import annotations

import os
import shlex
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xbench.cli.arguments import Parser
from xbench.config.workspace import Workspace
from xbench.errors import NoDevice, UserError
from xbench.paths import BUNDLED, shown
from xbench.terminal import printable, say

if TYPE_CHECKING:
    import pandas as pd

    from xbench.calibration.accuracy import Accuracy
    from xbench.calibration.cases import Case
    from xbench.emu.model.chip import Chip

DESCRIPTION = """\
Fit the emulator's NoC, DRAM and launches to your card, and write a file for device.model.
It runs about 130 points of the noc and stream experiments, whose rows are stored as any others."""


def main(argv: list[str]) -> int:
    parser = Parser("xbench calibrate", DESCRIPTION)
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="run options, such as device.id=1")
    parser.add_argument(
        "-o", "--output", type=Path, default="model.yaml", metavar="FILE", help="what to write (default: model.yaml)"
    )
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")
    args = parser.parse_intermixed_args(argv)
    output = args.output.expanduser().absolute()
    _check_output(output, args.force)
    _check_request(Workspace.find(args.config_dir), args.overrides)

    import pandas as pd

    from xbench.calibration.accuracy import accuracy_by_group, accuracy_of_launches
    from xbench.calibration.cases import cases_to_fit, cases_to_hold_out, streams_to_fit, streams_to_hold_out
    from xbench.calibration.fit import fit
    from xbench.calibration.replay import Replays
    from xbench.emu.model.file import model_text

    # Only an open device knows its grid and banks.
    first = _measure("noc", [{"peer_w": 2, "peer_h": 1}], args.overrides, args.config_dir).iloc[0]
    if first["dispatch"] == "slow":
        raise UserError("slow dispatch starts cores one by one, so they would not contend. Add device.dispatch=worker.")
    usual = _usual_chip(first)

    def measured(exp: str, fitted: list[Case], held_out: list[Case]) -> Replays:
        rows = _measure(exp, [*fitted, *held_out], args.overrides, args.config_dir)
        timings = pd.DataFrame([*fitted, *held_out]).assign(
            cycles=rows["cycles"].to_numpy(float),
            held_out=[False] * len(fitted) + [True] * len(held_out),
            run_id=rows["run_id"].to_numpy(),
        )
        return Replays(usual, timings, exp)

    def accuracy(one: Chip) -> dict[str, Accuracy]:
        of_noc = accuracy_by_group(noc.timings, noc.cycles(one, noc.timings))
        return of_noc | accuracy_of_launches(streams.timings, streams.cycles(one, streams.timings))

    noc = measured("noc", cases_to_fit(usual), cases_to_hold_out(usual))
    streams = measured("stream", streams_to_fit(usual), streams_to_hold_out(usual))
    chip = fit(usual, noc, say, streams)

    before, after = accuracy(usual), accuracy(chip)
    about = {"device": first["device"], "run_ids": [each.timings["run_id"].iloc[0] for each in (noc, streams)]}
    errors = {"error_before": _rounded(before), "error_after": _rounded(after)}
    output.write_text(model_text(chip, about | errors), encoding="utf-8")
    _print_outcome(chip, before, after, output)
    return 0


def _check_output(output: Path, force: bool) -> None:
    if (
        output.is_dir()
        or not output.parent.is_dir()
        or not os.access(output if output.exists() else output.parent, os.W_OK)
    ):
        raise UserError(f"--output: {shown(output)} cannot be written.")
    if output.exists() and not force:
        raise UserError(f"{shown(output)} exists. Name another file with -o, or replace it with --force.")


def _check_request(workspace: Workspace, words: list[str]) -> None:
    from xbench import backends
    from xbench.config.overrides import parse_override
    from xbench.config.request import without_experiment

    for root in {conf.parent for conf in workspace.conf_dirs} - {BUNDLED}:
        for exp, place in product(("noc", "stream"), ("conf/exp/{}.yaml", "kernels/{}")):
            if (own := root / place.format(exp)).exists():
                raise UserError(f"{shown(own)} hides the shipped {exp} experiment. Run calibrate from another folder.")
    asked = without_experiment(workspace, [parse_override(word) for word in words]).first().device
    if len(asked.id) > 1:
        raise UserError("device.id: a model is of one chip, so name one.")
    if asked.kind == "sim":
        raise UserError("device=sim gives no times, so there is nothing to fit.")
    if asked.kind == "auto" and backends.resolve(asked)[0].kind == "emu":
        raise NoDevice("there is no Tenstorrent card here to measure. To try the command out, add device=emu.")


def _measure(exp: str, cases: list[Case], words: list[str], workspace: str | None) -> pd.DataFrame:
    from xbench.api import run

    rows = run(exp, "-m", *words, workspace=workspace, sweep={"cases": cases})
    for row in rows[rows["status"] != "ok"].itertuples():
        raise NoDevice(f"nothing was fitted, as a microbenchmark ended as {row.status!s}: {row.message!s}")
    if len(rows) != len(cases) or "cycles" not in rows or rows["cycles"].isna().any():
        raise UserError("nothing was fitted, as these run options leave microbenchmarks without a time.")
    return rows


def _usual_chip(row: pd.Series) -> Chip:
    from xbench.emu.model.chip import Chip
    from xbench.hardware.arch import arch_named

    cols, rows = map(int, row["device_grid"].split("x"))
    return Chip.usual(arch_named(row["arch"]), cols, rows, int(row["banks"]))


def _rounded(groups: dict[str, Accuracy]) -> dict[str, Any]:
    return {name: {"median": round(one.median, 4), "90th": round(one.tail, 4)} for name, one in groups.items()}


def _print_outcome(chip: Chip, before: dict[str, Accuracy], after: dict[str, Accuracy], output: Path) -> None:
    from xbench.tables import print_table

    print(
        f"\n{chip.arch.label} with {chip.cols}x{chip.rows} cores and {chip.banks} DRAM banks. "
        f"Router {chip.arch.fuses} fused off: {', '.join(map(str, chip.fused)) or 'none'}."
    )
    if chip.fusable_banks:
        print(f"DRAM bank fused off: {chip.banks if chip.fused_bank is None else chip.fused_bank}.")
    print()
    rows = [
        [name, str(old.rows), *(f"{error:.1%}" for error in (old.median, new.median, old.tail, new.tail))]
        for (name, old), new in zip(before.items(), after.values(), strict=True)
    ]
    print_table(["error", "points", "median before", "after", "90th percentile before", "after"], rows, left=[0])
    print(printable(f"\nTo use it: xbench +exp=NAME device=emu {shlex.quote(f'device.model={shown(output)}')}"))
