"""Running stored rounds again from their snapshots, interleaved, so that the card's drift hits them alike."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from xbench.config import tree
from xbench.config.axes import Axis
from xbench.config.point import Point
from xbench.config.stored import read_stored
from xbench.config.sweep import REMOVED, Sources, Sweep
from xbench.errors import UserError, suggest
from xbench.experiment.names import SCRIPT, is_parameter, sections_of
from xbench.experiment.sources.host import forget_host
from xbench.results.rounds import list_rounds
from xbench.results.snapshots import read_snapshot, snapshot_path
from xbench.results.store import read_rows
from xbench.runner.headers import header_digests, joint_digest
from xbench.runner.launchers.local import new_run, new_tally, run_here
from xbench.runner.rows import Run
from xbench.runner.scripts.request import TESTS_SECTIONS, stored_sweep
from xbench.runner.tally import Interrupted, Tally
from xbench.terminal import counted, say

_COLUMNS = (
    "round",
    "status",
    "point_id",
    "source_digest",
    "seed",
    "xb_params",
    "git_commit",
    "note",
    "xb_script",
    "xb_test",
)


def rerun(exp: str, names: Sequence[str], base: Sweep, passes: int) -> Tally:
    """`base` holds the run options. With no names, the experiment's last two rounds run."""
    options = base.options()
    if options.round or options.resume or options.search.metric or options.launcher.kind != "local":
        raise UserError(
            "rerun adds rows to the rounds it is given, here: round, resume, search and launcher do not apply."
        )
    run = new_run(options)
    by_round = _stored_points(run, exp)
    known = [stored.name for stored in list_rounds(run.outputs) if stored.name in by_round]
    for name in names:
        if name not in by_round:
            raise UserError(f"{exp} has no round '{name}'.{suggest(name, known)} Its rounds are: {', '.join(known)}.")
    rounds = list(dict.fromkeys(names)) or known[-2:]

    rows = [row for name in rounds for row in by_round[name].values()]
    snapshots = {digest: read_snapshot(run.outputs, digest) for digest in {row["source_digest"] for row in rows}}
    launches = _launched_together(rows)
    rows = [first for first, *_ in launches]
    sweeps = [_sweep_of(exp, base, each, run, snapshots[each[0]["source_digest"]]) for each in launches]
    groups = _side_by_side(rows, sweeps)

    def points() -> Iterator[Point]:
        # A B, then B A: neither round is always the one that runs on the warmer card.
        order = (sweep for turn in range(passes) for group in groups for sweep in group[:: -1 if turn % 2 else 1])
        return (sweep.at(sweep.first_values(), index) for index, sweep in enumerate(order))

    tally = new_tally(run, sweeps, passes * len(sweeps))
    say(f"Running {exp} again from round {' and '.join(rounds)}: {counted(len(sweeps), 'point')}, {passes} times each.")
    try:
        run_here(run, sweeps[:1], points, tally, None)
    except KeyboardInterrupt:
        raise Interrupted(tally) from None
    finally:
        forget_host()
    return tally


def _stored_points(run: Run, exp: str) -> dict[str, dict[str, dict[str, Any]]]:
    """The latest row of each point and seed that was launched, by round."""
    by_round: dict[str, dict[str, dict[str, Any]]] = {}
    for row in read_rows(run.outputs, exp=exp, columns=_COLUMNS):
        if row["status"] not in ("skipped", "invalid"):
            by_round.setdefault(row["round"], {})[f"{row['point_id']} {row['seed']}"] = row
    if not by_round:
        stored = {row["exp"] for row in read_rows(run.outputs, columns=["exp"])}
        raise UserError(f"{run.outputs} holds no points of '{exp}' to run again.{suggest(exp, stored - {exp})}")
    return by_round


def _point_of(row: dict[str, Any]) -> dict[str, Any]:
    """Its parameters, without those that only tell the rows of one script's run apart."""
    within = ("program", "test") if row["xb_test"] else ("program",) if row["xb_script"] else ()
    return {key: value for key, value in json.loads(row["xb_params"]).items() if key not in within}


def _launched_together(rows: Sequence[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    together: dict[object, list[dict[str, Any]]] = {}
    for row in rows:
        key = row["round"], row["seed"], row["xb_script"], repr(_point_of(row)) if row["xb_script"] else row["point_id"]
        together.setdefault(key, []).append(row)
    return list(together.values())


def _sweep_of(exp: str, base: Sweep, rows: Sequence[dict[str, Any]], run: Run, files: Mapping[str, bytes]) -> Sweep:
    """Of one point, which has several rows if it is a script."""
    row = rows[0]
    sections, environment = (TESTS_SECTIONS, {}) if row["xb_test"] else read_stored(exp, files)
    stored, names = _point_of(row), sections_of(sections)
    parameters = {key: value for key, value in stored.items() if is_parameter(key.partition(".")[0], names)}
    changes = {
        key: [tree.MISSING if value == REMOVED else value]
        for key, value in stored.items()
        if key.partition(".")[0] in names
    }
    config = base.config | {"exp": exp, "seed": row["seed"]} | parameters | sections
    sweep = replace(
        base,
        exp=exp,
        file=f"{exp} of round {row['round']}",
        config=config,
        axes=[*base.axes, *([Axis(changes)] if changes else [])],
        literal_options={"note": row["note"], **base.literal_options},
        environment=environment,
    )
    snapshot = snapshot_path(run.outputs, row["source_digest"])
    headers = joint_digest(header_digests(sweep.first(), snapshot, files))
    sources = {sweep.choice({}): Sources(snapshot, headers)}
    sweep = replace(sweep, round=row["round"], git_commit=row["git_commit"], sources=sources)
    return stored_sweep(sweep, rows) if SCRIPT in sections else sweep


def _side_by_side(rows: Sequence[dict[str, Any]], sweeps: Sequence[Sweep]) -> list[list[Sweep]]:
    """Points that agree on the parameters that all rounds have."""
    parameters = [_point_of(row) for row in rows]
    shared = sorted(set(parameters[0]).intersection(*parameters))
    groups: dict[str, list[Sweep]] = {}
    for values, sweep in zip(parameters, sweeps, strict=True):
        groups.setdefault(repr([values[key] for key in shared]), []).append(sweep)
    return list(groups.values())
