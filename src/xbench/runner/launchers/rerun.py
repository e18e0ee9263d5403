"""Running stored rounds again from their snapshots, interleaved, so that the card's drift hits them alike."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import yaml

from xbench.config import tree
from xbench.config.sweep import Axis
from xbench.config.variant import REMOVED, Variant
from xbench.errors import UserError, suggest
from xbench.experiment.names import SECTIONS, is_parameter
from xbench.results.rounds import list_rounds
from xbench.results.snapshots import read_snapshot
from xbench.results.store import read_rows
from xbench.runner.session import new_run, new_tally, run_here
from xbench.runner.tally import Interrupted, Tally
from xbench.runner.tasks import Batch, Run, Task
from xbench.runner.used_files import choice, stored_yaml_name
from xbench.terminal import counted, say

_COLUMNS = ("round", "status", "point_id", "source_digest", "seed", "xb_params", "git_commit", "note")


def rerun(exp: str, names: Sequence[str], base: Variant, passes: int) -> Tally:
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
    sections = {digest: yaml.safe_load(files[stored_yaml_name(exp)]) for digest, files in snapshots.items()}
    batches = [_batch(exp, base, row, sections[row["source_digest"]]) for row in rows]
    groups = _side_by_side(rows, batches)

    def tasks() -> Iterator[Task]:
        # A B, then B A: neither round is always the one that runs on the warmer card.
        order = (batch for turn in range(passes) for group in groups for batch in group[:: -1 if turn % 2 else 1])
        return (Task(index, batch, batch.variant.first_point()) for index, batch in enumerate(order))

    tally = new_tally(run, batches, passes * len(batches))
    say(
        f"Running {exp} again from round {' and '.join(rounds)}: {counted(len(batches), 'point')}, {passes} times each."
    )
    try:
        run_here(run, batches[:1], tasks, tally, None)
    except KeyboardInterrupt:
        raise Interrupted(tally) from None
    return tally


def _stored_points(run: Run, exp: str) -> dict[str, dict[str, dict[str, Any]]]:
    """The latest row of each point that was launched, by round."""
    by_round: dict[str, dict[str, dict[str, Any]]] = {}
    for row in read_rows(run.outputs, exp=exp, columns=_COLUMNS):
        if row["status"] not in ("skipped", "invalid"):
            by_round.setdefault(row["round"], {})[row["point_id"]] = row
    if not by_round:
        stored = {row["exp"] for row in read_rows(run.outputs, columns=["exp"])}
        raise UserError(f"{run.outputs} holds no points of '{exp}' to run again.{suggest(exp, stored - {exp})}")
    return by_round


def _batch(exp: str, base: Variant, row: dict[str, Any], sections: dict[str, Any]) -> Batch:
    stored = json.loads(row["xb_params"])
    parameters = {key: value for key, value in stored.items() if is_parameter(key.partition(".")[0])}
    changes = {
        key: [tree.MISSING if value == REMOVED else value]
        for key, value in stored.items()
        if key.partition(".")[0] in SECTIONS
    }
    config = base.config | {"exp": exp, "seed": row["seed"]} | parameters | sections
    variant = replace(
        base,
        exp=exp,
        file=f"{exp} of round {row['round']}",
        config=config,
        axes=[*base.axes, *([Axis(changes)] if changes else [])],
        literal_options={"note": row["note"], **base.literal_options},
    )
    return Batch(variant, row["round"], row["git_commit"], (), {choice((), {}): row["source_digest"]})


def _side_by_side(rows: Sequence[dict[str, Any]], batches: Sequence[Batch]) -> list[list[Batch]]:
    """Points that agree on the parameters that all rounds have."""
    parameters = [json.loads(row["xb_params"]) for row in rows]
    shared = sorted(set(parameters[0]).intersection(*parameters))
    groups: dict[str, list[Batch]] = {}
    for values, batch in zip(parameters, batches, strict=True):
        groups.setdefault(repr([values[key] for key in shared]), []).append(batch)
    return list(groups.values())
