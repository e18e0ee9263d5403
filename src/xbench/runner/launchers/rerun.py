"""Running stored rounds again from their snapshots, interleaved, so that the card's drift hits them alike."""

import json
import shlex
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from xbench.analysis.results import Result
from xbench.analysis.rows import IMPORTED
from xbench.config import tree
from xbench.config.axes import Axis
from xbench.config.overrides import literal
from xbench.config.point import Script, Tests
from xbench.config.stored import read_stored
from xbench.config.sweep import REMOVED, Sweep
from xbench.config.workspace import Workspace
from xbench.errors import UserError, suggest
from xbench.experiment.host import forget_host
from xbench.experiment.names import SECTIONS, is_parameter
from xbench.inputs.mirror import Mirror
from xbench.inputs.names import GENERATED
from xbench.inputs.record import read_inputs
from xbench.results.rounds import Joined, list_rounds
from xbench.results.snapshots import file_hashes, read_snapshot, snapshot_path
from xbench.results.store import read_rows
from xbench.runner.filing import Filing
from xbench.runner.jobs import AsStored, Filed, Job, Run
from xbench.runner.launchers.local import run_here
from xbench.runner.rows import Row
from xbench.runner.tally import Interrupted, Tally
from xbench.runner.today import Today
from xbench.runner.used_files import Headers
from xbench.terminal import counted, say

_COLUMNS = (
    *("round", "run_id", "status", "point_id", "source_digest", "seed", "git_commit", "note"),
    *("xb_params", "xb_inputs", "xb_script", "xb_test", "xb_command", "xb_options"),
)


def rerun(
    exp: str, names: Sequence[str], base: Sweep, passes: int, workspace: Workspace, only: Sequence[Result] | None = None
) -> Tally:
    """`base` holds the run options. With no names, the experiment's last two rounds run. `only` picks their points."""
    options = base.options()
    if options.round or options.resume or options.search.metric or options.launcher.kind != "local":
        raise UserError(
            "rerun adds rows to the rounds it is given, here: round, resume, search and launcher do not apply."
        )
    run = Run.new(options)
    by_round = _stored_points(run, exp, only)
    known = {each.name: each for each in list_rounds(run.outputs) if each.name in by_round}
    for name in names:
        if name not in by_round:
            raise UserError(f"{exp} has no round '{name}'.{suggest(name, known)} Its rounds are: {', '.join(known)}.")
    rounds = list(dict.fromkeys(names)) or list(known)[-2:]
    for name in rounds:
        if any(row["xb_script"] == IMPORTED for rows in by_round[name].values() for row in rows.values()):
            raise UserError(f"Round {name} of {exp} was imported from a profiler's file, so it has no sources to run.")
    with tempfile.TemporaryDirectory(prefix="xbench-") as scratch:
        reviver = _Reviver(exp, base, run, workspace, Path(scratch))
        each_round = (reviver.revive(Joined.of(known[name], name), by_round[name]) for name in rounds)
        filings = [filing for own in each_round for filing in own]
        if not filings:
            raise UserError(f"No point of round {' or '.join(rounds)} can be run as it was.")
        groups = _side_by_side(filings)

        def jobs() -> Iterator[Job]:
            # A B, then B A: neither round is always the one that runs on the warmer card.
            order = (each for turn in range(passes) for group in groups for each in group[:: -1 if turn % 2 else 1])
            return (filing.job(filing.sweep.first_values(), index) for index, filing in enumerate(order))

        tally = Tally.of(run, filings, passes * len(filings))
        tally.left_out = reviver.left_out
        points, times = counted(len(filings), "point"), "once" if passes == 1 else f"{passes} times"
        say(f"Running {exp} again from round {' and '.join(rounds)}: {points}, {times} each.")
        try:
            by_kind = {filing.sweep.first().is_script: filing.sweep for filing in filings}
            run_here(run, list(by_kind.values()), jobs, tally, None)
        except KeyboardInterrupt:
            raise Interrupted(tally) from None
        finally:
            forget_host()
    return tally


def _stored_points(run: Run, exp: str, only: Sequence[Result] | None) -> dict[str, dict[object, dict[str, Row]]]:
    """By round, and then by what is launched together, the latest row of each program."""
    by_round: dict[str, dict[object, dict[str, Row]]] = {}
    latest = [(point.rows[-1], point.params) for point in only or ()]
    chosen = {_launch(row.round, row.run_id, row.seed, row.xb_script, params) for row, params in latest}
    for row in read_rows(run.outputs, exp=exp, columns=_COLUMNS):
        launch = row["round"], row["run_id"], row["seed"], row["xb_script"]
        if only is not None and _launch(*launch, json.loads(row["xb_params"])) not in chosen:
            continue
        if row["status"] not in ("skipped", "invalid"):
            conditions = {} if row["xb_test"] else read_inputs(row["xb_inputs"]).conditions(with_data=False)
            point = repr((row["seed"], row["xb_script"], _point_of(row), conditions))
            by_round.setdefault(row["round"], {}).setdefault(point, {})[row["point_id"]] = row
    if not by_round:
        stored = {row["exp"] for row in read_rows(run.outputs, columns=["exp"])}
        raise UserError(f"{run.outputs} holds no points of '{exp}' to run again.{suggest(exp, stored - {exp})}")
    return by_round


def _launch(round: str, run_id: str, seed: int | None, script: str | None, params: Mapping[str, Any]) -> str:
    """What is the same for all the rows of one run of a point, a script or a test."""
    own = {key: value for key, value in params.items() if not (key.startswith("xb_") or (script and key == "program"))}
    return json.dumps([round, run_id, seed, script, own], sort_keys=True)


def _point_of(row: Row) -> dict[str, Any]:
    """Its parameters, without those that only tell the rows of one script's run apart."""
    within = ("program", "test") if row["xb_test"] else ("program",) if row["xb_script"] else ()
    return {key: value for key, value in json.loads(row["xb_params"]).items() if key not in within}


class _Reviver:
    def __init__(self, exp: str, base: Sweep, run: Run, workspace: Workspace, scratch: Path) -> None:
        self._exp, self._base, self._run, self._workspace, self._scratch = exp, base, run, workspace, scratch
        self._snapshot = cache(partial(read_snapshot, run.outputs))
        self.left_out = 0

    def revive(self, round: Joined, points: Mapping[object, Mapping[str, Row]]) -> Iterator[Filing]:
        rows_of = [list(point.values()) for point in points.values()]
        sweeps = [self._sweep(round, rows) for rows in rows_of]
        roots = tuple((self._workspace.from_here() if sweeps[0].work else self._workspace).roots)
        today, mirror = Today(roots, sweeps[0].first()), None
        if any(sweep.first().is_script or sweep.first().definition.sections.host for sweep in sweeps):
            files = {name: text for rows in rows_of for own in self._snapshots(rows) for name, text in own.items()}
            mirror = Mirror.make(Path(tempfile.mkdtemp(dir=self._scratch)).resolve(), roots, files, self._run.outputs)
        for rows, sweep in zip(rows_of, sweeps, strict=True):
            row, snapshots = rows[-1], self._snapshots(rows)
            hashes = {
                hashed if name.startswith(GENERATED) else name: hashed
                for own in snapshots
                for name, hashed in file_hashes(own).items()
            }
            learnt = [each for each in rows if read_inputs(each["xb_inputs"]).is_whole]
            tests = (json.loads(each["xb_params"]).get("test") if each["xb_test"] else None for each in learnt)
            inputs = dict(zip(tests, (read_inputs(each["xb_inputs"]) for each in learnt), strict=True))
            if lost := dict.fromkeys(name for each in inputs.values() for name in today.lost(each, hashes)):
                say(f"Left out of round {round.label}: {', '.join(lost)} is not as it was, and has no stored copy.")
                self.left_out += 1
                continue
            snapshot = snapshot_path(self._run.outputs, row["source_digest"])
            headers = Headers.of(sweep.first(), self._snapshot(row["source_digest"]))
            stored = AsStored(inputs, hashes, mirror)
            filed = Filed(
                self._run, round, roots, snapshot, headers.tree, headers.digest, row["git_commit"], stored=stored
            )
            yield Filing(sweep, flags=self._workspace.flags, filed={repr([]): filed})

    def _snapshots(self, rows: Sequence[Row]) -> list[dict[str, bytes]]:
        return [self._snapshot(digest) for digest in dict.fromkeys(row["source_digest"] for row in reversed(rows))]

    def _sweep(self, round: Joined, rows: Sequence[Row]) -> Sweep:
        """Of one point, which has several rows if it is a script."""
        row, base, exp = rows[-1], self._base, self._exp
        config, literals = (
            base.config | {"exp": exp, "seed": row["seed"]},
            {"note": row["note"], **base.literal_options},
        )
        sweep = replace(base, exp=exp, file=f"{exp} of round {round.label}", config=config, literal_options=literals)
        stored, command = _point_of(row), shlex.split(row["xb_command"] or "")
        # How a script's output is checked is part of what it is.
        if expect := json.loads(row["xb_options"] or "{}").get("run.expect"):
            literals.setdefault("run.expect", expect)
        if row["xb_test"]:
            own = command[1:-1] if read_inputs(row["xb_inputs"]).is_whole else []
            named = dict.fromkeys(each["xb_test"] for each in rows)
            tests = (node for node in named if "::" not in node or node.partition("::")[0] not in named)
            args = ("-q", *(word for word in own if not word.startswith("--xbench")), *tests)
            return replace(sweep, work=Tests(args, ("", *sys.path[1:])))
        if (
            row["xb_script"]
            and Path(row["xb_script"]).stem == exp
            and "+exp=" + exp not in command
            and "args" in stored
        ):
            return replace(sweep, work=Script(Path(row["xb_script"]).absolute(), tuple(shlex.split(stored["args"]))))
        sections, environment = read_stored(exp, self._snapshot(row["source_digest"]))
        parameters = {key: value for key, value in stored.items() if is_parameter(key.partition(".")[0])}
        changes = {
            key: [tree.MISSING if value == REMOVED else literal(value)]
            for key, value in stored.items()
            if key.partition(".")[0] in SECTIONS
        }
        axes = [*base.axes, *([Axis(changes)] if changes else [])]
        return replace(sweep, config=config | literal(parameters) | sections, axes=axes, environment=environment)


def _side_by_side(filings: Sequence[Filing]) -> list[list[Filing]]:
    """Points that agree on the parameters that all rounds have."""
    parameters = [point.parameters | point.changed_sections for point in (each.sweep.first() for each in filings)]
    shared = sorted(set(parameters[0]).intersection(*parameters))
    groups: dict[str, list[Filing]] = {}
    for values, filing in zip(parameters, filings, strict=True):
        groups.setdefault(repr([values[key] for key in shared]), []).append(filing)
    return list(groups.values())
