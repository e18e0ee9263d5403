"""The best points of a modelled round, which `rerun --top` takes to a card, and the command that does so."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from xbench.analysis.ranking import TOTAL, Ranking, rankings
from xbench.analysis.results import Result, varying
from xbench.analysis.rows import COMPARED, FAILURES, StoredRow
from xbench.analysis.selection import MODELLED_DEVICE, Setup, Side, setups, side
from xbench.analysis.splitting import rows_with
from xbench.analysis.text import listing, show
from xbench.analysis.totals import PROGRAM, REGION
from xbench.emu.model.verdicts import TRUST
from xbench.errors import UserError, suggest
from xbench.results.catalog import Catalog
from xbench.results.history import History
from xbench.terminal import counted

ON_A_CARD = "device=ttnn"


@dataclass(frozen=True)
class Contest:
    """Which of a round's modelled points are ranked, and by what."""

    metric: str = TOTAL.name
    chip: str | None = None
    where: Mapping[str, Any] = field(default_factory=dict)

    def options(self, top: int) -> list[str]:
        """Of `xbench rerun`."""
        words = ["--top", str(top), *["--metric", self.metric] * (self.metric != TOTAL.name)]
        words += ["--chip", self.chip] if self.chip else []
        return words + [word for name, value in self.where.items() for word in ("--where", f"{name}={show(value)}")]


class Shortlist(NamedTuple):
    round: str
    points: list[Result]
    remarks: list[str]


def command(outputs: Path, verb: str, exp: str, *words: str) -> str:
    return shlex.join(["xbench", verb, exp, *words, *naming(outputs)])


def naming(outputs: Path) -> list[str]:
    """The words by which a command finds this folder."""
    return [f"outputs={outputs}"] * (outputs != Path("outputs"))


def modelled_chips(rows: Sequence[StoredRow]) -> list[str]:
    return sorted({setup.chip for setup in setups(rows, Setup(MODELLED_DEVICE)) if setup.chip})


def shortlists(outputs: Path, exp: str, names: Sequence[str], top: int, contest: Contest) -> list[Shortlist]:
    """One for each named round, or else for the latest that ran on the emulator."""
    history = History(Catalog(outputs), exp, COMPARED)
    wanted = Setup(MODELLED_DEVICE, contest.chip)
    latest = (name for name in reversed(history.rounds) if setups(history.rows(name), wanted))
    rounds = dict.fromkeys(map(history.find, names)) or [next(latest, history.rounds[-1])]
    return [_shortlist(history, name, top, contest) for name in rounds]


def _shortlist(history: History, name: str, top: int, contest: Contest) -> Shortlist:
    own, known = _ranked(history, name, contest)
    ranking, metric = known[contest.metric], contest.metric
    points = [place.point for place in ranking.places[:top]]
    noun = "run" if points[0].is_scripts else "point"
    taken = f"the best {len(points):,} of" if top < len(ranking.places) else "all"
    remarks = [
        f"Round {name} on {own.setup.describe()}: taking {taken} {counted(len(ranking.places), noun)}, by {metric}."
    ]
    if points[0].is_scripts:
        remarks.append("A script or a test is ranked by its total, and runs with all its programs.")
    if failed := sum(result.status in FAILURES for result in _entrants(own)):
        remarks.append(f"Not ranked: {counted(failed, noun)} that failed.")
    if metric == TOTAL.name and (others := [key for key, r in known.items() if r.metric.timed and "_us" not in key]):
        remarks.append(f"--metric ranks by {listing(others)} instead.")
    if (tied := 1 + len(ranking.tied(TRUST.of(own.setup.model)))) > top:
        left = counted(tied - top, f"more {noun}")
        remarks.append(f"warning: the model cannot tell {left} from the best. --top {tied} takes all that are tied.")
    return Shortlist(name, points, remarks)


def _entrants(own: Side) -> list[Result]:
    """A script cannot launch one of its programs alone, so its total stands for them."""
    totals = [total for total in own.totals if total.params[REGION] is None]
    return [result for result in own.results if not (result.is_scripts and PROGRAM in result.params)] + totals


def _ranked(history: History, name: str, contest: Contest) -> tuple[Side, dict[str, Ranking]]:
    rows, about = history.rows(name), f"Round '{name}' of '{history.exp}'"
    if contest.chip is None and len(chips := modelled_chips(rows)) > 1:
        raise UserError(f"{about} was modelled on {listing(chips)}. Say whose best points to take, with --chip.")
    if not (found := setups(rows, Setup(MODELLED_DEVICE, contest.chip))):
        chip = f" as {contest.chip}" if contest.chip else ""
        has = listing([setup.describe() for setup in setups(rows)])
        raise UserError(f"--top ranks modelled times. {about} did not run on the emulator{chip}, only on {has}.")
    for key, value in contest.where.items():
        rows = rows_with(rows, key, value, about)
    own = side(f"round {name}", rows, next(iter(setups(rows, found[0].hardware)), found[0]))
    known = rankings(_entrants(own), with_net=True)
    if TOTAL.name not in known:
        raise UserError(f"{about} has no point with a modelled time, so --top has nothing to rank.")
    if contest.metric not in known:
        hint = suggest(contest.metric, known) or f" It has: {listing(list(known))}."
        raise UserError(f"{about} has no metric '{contest.metric}' that says which way is better.{hint}")
    return own, known


def after_search(outputs: Path, exp: str, name: str, searched: Contest, best: float) -> str:
    """The command for all that is tied with a search's best. Its round may hold other runs' points too."""
    history = History(Catalog(outputs), exp, COMPARED)
    name = history.find(name)
    rows = history.rows(name)
    varied = varying(side(name, rows, Setup(MODELLED_DEVICE, searched.chip)).results)
    where = {key: value for key, value in searched.where.items() if key in varied}
    contest = Contest(searched.metric, searched.chip if len(modelled_chips(rows)) > 1 else None, where)
    own, known = _ranked(history, name, contest)
    top = 1 + len(known[contest.metric].tied(TRUST.of(own.setup.model), best))
    return command(outputs, "rerun", exp, name, *contest.options(top), ON_A_CARD)
