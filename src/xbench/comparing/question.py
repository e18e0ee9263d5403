"""From what the user asked for to a comparison, or to the reason why there is none."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from xbench.analysis.comparison import Comparison, compare_sides
from xbench.analysis.notes import notes
from xbench.analysis.results import names_of, parameters
from xbench.analysis.rivals import baseline_of
from xbench.analysis.rows import COMPARED, StoredRow
from xbench.analysis.selection import MODELLED_DEVICE, Setup, Side, setups, side, sides
from xbench.analysis.splitting import DEVICE_KEYS, NoSuchValues, split_by
from xbench.analysis.statistics import Thresholds
from xbench.analysis.summary import ties
from xbench.analysis.text import listing
from xbench.analysis.totals import REGION
from xbench.comparing.shortlist import ON_A_CARD, Contest, command, modelled_chips
from xbench.emu.model.verdicts import TRUST
from xbench.errors import UserError, suggest
from xbench.results.catalog import Catalog
from xbench.results.history import History

_DEVICE_OPTIONS = ("device.model", "device.dispatch", "device.timing", "device.path", "device.tt_metal")


@dataclass(frozen=True)
class Request:
    """The arguments of `compare`."""

    outputs: Path
    exp: str
    a: Any
    b: Any
    by: str | None
    round: str | None
    wanted: Setup
    ignore: Sequence[str]
    force: bool
    thresholds: Thresholds
    baseline: Sequence[str] = ()


class Answer(NamedTuple):
    comparison: Comparison
    history: History
    rounds: list[str]  # A and B, or the one round of `by`
    rows: list[list[StoredRow]]  # of A and of B, on all devices
    request: Request  # with xbench's own names in full
    passed_over: list[str]  # later rounds than B, which the user did not name


def answer(request: Request) -> Answer:
    found = bare_answer(History(Catalog(request.outputs), request.exp, COMPARED), request)
    comparison, history, rounds, _, request, _ = found
    known = names_of(comparison.a.results + comparison.b.results)
    for name in request.ignore:
        if name not in (*known, REGION):
            raise UserError(f"Cannot ignore '{name}': neither side has such a parameter.{suggest(name, known)}")
    comparison.notes += notes(comparison, request.ignore)
    if request.by is None:
        comparison.notes += _within_round(request, history, rounds[1])
    if not (comparison.a.is_imported or comparison.b.is_imported):
        comparison.notes += _to_a_card(request, comparison, rounds, modelled_chips(history.rows(rounds[-1])))
    return found


def bare_answer(history: History, request: Request) -> Answer:
    """With only the notes on which rounds were chosen."""
    request = _with_own_names(request, history)
    remarks, later, wanted = [], [], request.wanted
    if request.baseline and request.by is not None:
        raise UserError("--baseline picks a point of round A, so it does not go with --by.")
    if rounds := _imported_and_modelled(history, request):
        names, rows = [f"round {name}" for name in rounds], [*map(history.rows, rounds)]
    elif request.by is not None:
        round, split = _split(history, request, request.by)
        rounds, names, rows = [round], [f"{name} in round {round}" for name in split], list(split.values())
    elif request.round is not None:
        raise UserError("--round goes with --by. To compare two rounds, name them after the experiment.")
    else:
        a, b = (None if name is None else history.find(str(name)) for name in (request.a, request.b))
        first, last, wanted = _choose_rounds(request, history, a, b)
        rounds, names, rows = [first, last], [f"round {first}", f"round {last}"], [*map(history.rows, (first, last))]
        if b is None:
            later = [name for name in history.rounds[history.rounds.index(last) + 1 :] if name != first]
            later = [name for name in later if setups(history.rows(name), request.wanted)]
        if later:
            remarks.append(
                f"Later rounds are passed over, as they continue no round on their device: {listing(later)}."
            )
        earlier = history.before(last) if a is None else []
        between = earlier[: earlier.index(first)] if first in earlier else []
        if broken := [name for name in between if setups(history.rows(name), wanted)]:
            remarks.append(f"Rounds in which no point is ok are passed over: {listing(broken)}.")
    in_a, in_b = sides(names, rows, wanted)
    is_imported = in_a.is_imported or in_b.is_imported
    if is_imported and in_a.setup.device != in_b.setup.device and not request.baseline:
        request = replace(request, by="device")
    comparison = compare(request, in_a, in_b)
    if comparison.obstacles:
        differences = f"{names[0]} and {names[1]} differ in {' and '.join(comparison.obstacles)}"
        if not request.force:
            # Running them again on one device would leave nothing to compare by device.
            advice = (
                ""
                if request.by in DEVICE_KEYS or is_imported
                else f" {how_to_make_alike(request, rounds, comparison.b)}"
            )
            raise UserError(f"Not compared: {differences}.{advice} --force compares them as they are.")
        remarks.append(f"Compared although {differences}.")
    comparison.notes = remarks
    return Answer(comparison, history, rounds, rows, request, later)


def _imported_and_modelled(history: History, request: Request) -> list[str]:
    """A card's file is a round of its own. So `--by device` takes the last one, and the last round of the model."""
    if request.by not in ("device", "device.kind") or request.round is not None:
        return []
    last: dict[bool, str] = {}
    for name in reversed(history.rounds):
        kinds = {(row.device, row.is_imported) for row in history.rows(name)}
        if {"ttnn", MODELLED_DEVICE} <= {device for device, _ in kinds} and True not in last:
            return []
        for is_imported in (each for device, each in kinds if device == ("ttnn" if each else MODELLED_DEVICE)):
            last.setdefault(is_imported, name)
        if len(last) == 2:
            return [last[True], last[False]] if last[True] != last[False] else []
    return []


def _with_own_names(request: Request, history: History) -> Request:
    """`region` and `script` stand for xb_region and xb_script, unless a parameter has that name."""
    if {"region", "script"}.isdisjoint([request.by, *request.ignore]):
        return request
    taken = {name for row in history.rows(history.rounds[-1]) for name in parameters(row.xb_params)[0]}
    full = {name: f"xb_{name}" for name in ("region", "script") if name not in taken}
    return replace(request, by=full.get(request.by or "", request.by), ignore=[full.get(n, n) for n in request.ignore])


def _within_round(request: Request, history: History, name: str) -> Iterator[str]:
    """What else a round that ran on several devices can tell."""
    found = setups(history.rows(name))
    if {"ttnn", MODELLED_DEVICE} <= {setup.device for setup in found}:
        words = _command(request, "compare", "--by", "device", "--round", name)
        yield f"Round {name} ran on a card and on the emulator. For the model's error: {words}"
    if len(chips := sorted({setup.chip for setup in found if setup.chip})) > 1:
        words = _command(request, "compare", *chips[:2], "--by", "device.chip", "--round", name)
        yield f"Round {name} ran on {listing(chips)}. To set two side by side: {words}"


def _to_a_card(request: Request, comparison: Comparison, rounds: Sequence[str], chips: Sequence[str]) -> Iterator[str]:
    """The commands that settle what the model cannot."""
    is_split = request.by is not None
    contested = [(one, tie) for one in (comparison.a, comparison.b)[not is_split :] for tie in ties(comparison, one)]
    if any(pair.is_trusted is False for pair in (*comparison.pairs, *comparison.totals)):
        yield f"To settle the close verdicts on a card: {_command(request, 'rerun', *rounds, ON_A_CARD)}"
    for one, (ranking, tied) in contested:
        best, name = ranking.best.point, ranking.metric.name
        where = {request.by: best.params[request.by]} if request.by and request.by in best.params else {}
        contest = Contest(name, one.setup.chip if len(chips) > 1 else None, where)
        options = [] if best.is_scripts else contest.options(1 + len(tied))  # a script runs with all its programs
        words = _command(request, "rerun", rounds[-1], *options, ON_A_CARD)
        yield f"To settle the best {name} of {one.name} on a card: {words}"


def compare(request: Request, a: Side, b: Side) -> Comparison:
    if request.baseline:
        a = baseline_of(a, request.baseline)
    return compare_sides(
        a,
        b,
        request.thresholds,
        force=request.force,
        ignore=request.ignore,
        by=request.by,
        trust=TRUST,
        to_baseline=bool(request.baseline),
    )


def rerun_options(like: Side) -> list[str]:
    """What makes `xbench rerun` use this side's device."""
    setup, last = like.setup, like.rows[-1]
    stored = json.loads(last.xb_options or "{}")
    options = {"device": setup.device} | {key: stored.get(key) for key in _DEVICE_OPTIONS}
    is_modelled = setup.device == MODELLED_DEVICE
    options |= {"device.chip": setup.chip or stored.get("device.chip")} if is_modelled else {"prof": stored.get("prof")}
    words = [f"{key}={value}" for key, value in options.items() if value is not None]
    return [*words, "--passes", "1"] if is_modelled else words  # modelled times have no noise


def how_to_make_alike(request: Request, rounds: Sequence[str], like: Side) -> str:
    return f"`{_command(request, 'rerun', *rounds, *rerun_options(like))}` runs both again, alike."


def _command(request: Request, verb: str, *words: str) -> str:
    return command(request.outputs, verb, request.exp, *words)


def round_before(history: History, name: str, hardware: Setup) -> str | None:
    """The nearest earlier round that ran on this hardware. One in which nothing worked would hide a slowdown."""
    nearest = None
    for earlier in history.before(name):
        if rows := side("", history.rows(earlier), hardware).rows:
            if any(row.status == "ok" for row in rows):
                return earlier
            nearest = nearest or earlier
    return nearest


def _choose_rounds(request: Request, history: History, a: str | None, b: str | None) -> tuple[str, str, Setup]:
    """The rounds A and B, and the hardware if that decided. B defaults to the last round, and A to the one before."""
    wanted = request.wanted
    if a is not None and b is not None:
        if a == b and not request.baseline:
            raise UserError(f"Both rounds are '{a}'. To compare two values within a round, use --by PARAMETER.")
        return a, b, wanted
    for last, hardware in _candidates(history, b, wanted):
        first = round_before(history, last, hardware) if a is None else a
        if first not in (None, last) and setups(history.rows(first), hardware):
            return first, last, hardware
    others = [name for name in history.rounds if name not in (a, b)]
    if len(history.rounds) < 2 and request.baseline:
        return history.rounds[0], history.rounds[0], wanted
    if len(history.rounds) < 2:
        raise UserError(
            f"'{history.exp}' has only one round, '{history.rounds[0]}'. Change a kernel and run it again, "
            "or compare two values of a parameter with --by PARAMETER."
            + "".join(f"\n{hint}" for hint in _within_round(request, history, history.rounds[0]))
        )
    # No round continues another on one device. If the last two are not alike, comparing them will say how.
    b = others.pop() if b is None else b
    return others.pop() if a is None else a, b, wanted


def _candidates(history: History, b: str | None, wanted: Setup) -> Iterator[tuple[str, Setup]]:
    for name in reversed(history.rounds) if b is None else [b]:
        for setup in setups(history.rows(name), wanted):
            yield name, setup.hardware


def _split(history: History, request: Request, by: str) -> tuple[str, dict[str, list[StoredRow]]]:
    """The round, by default the last that has both values, and its two sides' rows."""
    if (request.a is None) != (request.b is None):
        raise UserError(f"Give two values of '{by}', or none if it has just two.")
    problems = []
    for name in history.rounds[::-1] if request.round is None else [history.find(request.round)]:
        try:
            return name, split_by(history.rows(name), by, request.a, request.b, f"Round '{name}' of '{history.exp}'")
        except NoSuchValues as problem:
            problems.append(problem)
    raise problems[0]
