"""Storing a file as a round."""

import json
import math
from collections import defaultdict
from datetime import datetime, timezone
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from urllib.parse import quote

from xbench.analysis.programs import named
from xbench.analysis.rows import IMPORTED, MODELLED
from xbench.analysis.selection import MODELLED_DEVICE
from xbench.analysis.text import listing
from xbench.analysis.totals import PROGRAM
from xbench.digests import digest_of
from xbench.errors import UserError
from xbench.inputs.names import IMPORTS
from xbench.profiler_csv import columns
from xbench.profiler_csv.launches import Launch, Recording, read_recording
from xbench.profiler_csv.lines import read_lines
from xbench.profiler_csv.programs import ALIKE_SHARE, Program, noise_of, programs_of
from xbench.results.rounds import join_round
from xbench.results.snapshots import file_hashes, save_snapshot
from xbench.results.store import RowWriter, new_run_id, read_rows
from xbench.terminal import counted

Row = dict[str, Any]
MOST_PROGRAMS = 10_000
MAY_MIX_SIZES = (
    "The profiler gives each repeat of this op the shapes of its first launch. "
    f"Those whose times are within {ALIKE_SHARE:.0%} are counted together."
)


class Imported(NamedTuple):
    round: str
    rows: list[Row]
    notes: list[str]


def import_file(
    file: Path, exp: str, outputs: Path, round: str | None, note: str | None, chip: int | None, command: str
) -> Imported:
    recording = read_recording(read_lines(file), chip)
    if not any(launch.ns for launch in recording.launches):
        raise UserError(f"No op in {file} has a {columns.DURATION}. Was the device profiler on?")
    if len({launch.described for launch in recording.launches}) > MOST_PROGRAMS:
        raise UserError(f"{file} has more than {MOST_PROGRAMS:,} distinct programs.")
    rows = _rows(recording)
    files = {f"{IMPORTS}{quote(exp, safe='')}.programs": _listed(recording.launches)}
    times = digest_of([launch.ns for launch in recording.launches])
    if round and any(row["xb_settings"] == times for row in read_rows(outputs, exp, round, ["xb_settings"])):
        raise UserError(f"Round {round} holds these very times already. As a second run they would hide the noise.")
    with RowWriter(outputs, new_run_id()) as writer:
        snapshot = save_snapshot(outputs, files)
        joined = join_round(outputs, file_hashes(files), round, note or "", Path.cwd())
        shared = {
            **_device(recording),
            **{"exp": exp, "round": joined.name, "xb_round_id": joined.id, "note": file.name if note is None else note},
            **{"source_digest": snapshot, "xb_build": snapshot, "xb_settings": times, "xb_command": command},
            **{"xb_script": IMPORTED, "xb_index": 0, "xb_metrics": "{}", "xb_options": "{}", "xb_inputs": "{}"},
            **{"status": "ok", "message": "", "verified": [], "started_at": datetime.now(timezone.utc)},
        }
        writer.append(*(rows := [shared | row for row in rows]))
    return Imported(joined.label, rows, [*recording.notes, *_doubts(recording, rows)])


def _device(recording: Recording) -> Row:
    facts = recording.facts
    is_modelled = facts[columns.TIMING] == MODELLED
    return {
        "device": MODELLED_DEVICE if is_modelled else "ttnn",
        "device_id": recording.chips[0] if len(recording.chips) == 1 else None,
        "device_version": facts.get(columns.MODEL, "unknown") if is_modelled else None,
        "device_grid": f"{facts[columns.GRID]} cores" if columns.GRID in facts else None,
        "arch": facts.get(columns.ARCH),
        "dispatch": "unknown",
        "xb_chip": facts.get(columns.CHIP),
        "xb_ttnn": "real",
    }


def _rows(recording: Recording) -> list[Row]:
    found = programs_of(recording.launches)
    programs = {number: program for number, program, _ in found}
    names = dict(zip(programs, named([program.identity for program in programs.values()]), strict=True))
    untimed = defaultdict[str, list[str]](list)
    rows = []
    for number, program, region in found:
        (name, identity), params = names[number], json.dumps({PROGRAM: number})
        if None in program.by_region[region]:
            untimed[region or ""].append(f"a launch of {name}")
        rows.append(
            {PROGRAM: number, "xb_params": params, "point_id": digest_of(params, region), "xb_region": region}
            | {"xb_name": name, "xb_identity": identity.to_json(), "xb_program": digest_of(identity.to_json())}
            | {"xb_op": program.first.op, "xb_signature": program.signature.to_json()}
            | _times(program, region, recording.facts[columns.TIMING])
        )
    return [row | {"xb_rows": len(rows), "xb_untimed": json.dumps(untimed) if untimed else None} for row in rows]


def _times(program: Program, region: str | None, timing: str) -> Row:
    launches = program.by_region[region]
    row: Row = {"xb_launches": len(launches), "timing": "none", "xb_notes": MAY_MIX_SIZES * program.may_mix_sizes}
    if samples := [us for us in launches if us]:
        time_us = median(samples)
        row |= {"timing": timing, "total_us": time_us, "time_us": time_us, "samples_us": samples}
        row |= {"xb_sum_us": math.fsum(samples), "xb_noise": 0.0 if timing == MODELLED else noise_of(samples, time_us)}
    return row


def _listed(launches: list[Launch]) -> bytes:
    """What `compare --diff` shows in place of sources."""
    lines = []
    for launch in {launch.described: launch for launch in launches}.values():
        signature = launch.signature
        lines.append(launch.op)
        for side, tensors in (("in", signature.inputs), ("out", signature.outputs)):
            lines += [f"  {side}: {'x'.join(map(str, shape))} {form}" for shape, form in tensors]
        lines.append(f"  kernels: {', '.join(sorted(signature.kernels))} {signature.fidelity} #{launch.builds[:6]}")
        lines += [f"  {each}" for each in signature.attributes.strip("{}").replace("'; '", "'\n'").splitlines()]
    return "\n".join(lines).encode() + b"\n"


def _doubts(recording: Recording, rows: list[Row]) -> list[str]:
    doubts = []
    if lacking := [launch.op for launch in recording.launches if not launch.ns]:
        doubts.append(
            f"{counted(len(lacking), 'line')} of {listing([*dict.fromkeys(lacking)])} had no duration, or an "
            "impossible one. The profiler's buffer may have been full: call ttnn.ReadDeviceProfiler more often."
        )
    if unknown := sum(row["xb_launches"] for row in rows if " of unknown size " in row["xb_name"]):
        doubts.append(
            f"The profiler repeats an eltwise op's first shapes (tt-metal issue 32106). In {counted(unknown, 'line')} "
            "the time or the cores show other work, so those are stored apart, with no shapes."
        )
    if columns.ARCH not in recording.facts:
        doubts.append("The file does not name its chip, so nothing checks that it is compared with its like.")
    return doubts
