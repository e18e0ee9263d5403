"""How a track stands, for the overview: what the gate says of its last round, and the older troubles that last."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from xbench.analysis.lasting import Kind, Trouble, grouped
from xbench.analysis.results import Result
from xbench.analysis.trust import gap_between
from xbench.comparing import gate
from xbench.comparing.question import Request, bare_answer
from xbench.emu.model.verdicts import TRUST
from xbench.errors import UserError
from xbench.results.history import History
from xbench.terminal import counted

# Gives the page's own result, with its name and without its secrets, for one of the last round.
Shown = Callable[[Result], Result | None]


class Flag(NamedTuple):
    kind: Kind
    words: str
    fails_gate: bool
    a: str | None = None  # the two rounds that show it
    b: str | None = None
    results: Sequence[Result] = ()  # the worst first
    ratio: float = 1.0  # of the worst


class Standing(NamedTuple):
    flags: list[Flag]  # the worst first
    doubts: list[str]  # what a pass does not cover

    def as_data(self, positions: Mapping[str, int], point: Callable[[Result], int]) -> dict[str, Any]:
        flags = [
            {
                "kind": flag.kind,
                "words": flag.words,
                "failsGate": flag.fails_gate,
                "a": positions.get(flag.a or ""),
                "b": positions.get(flag.b or ""),
                "point": point(flag.results[0]) if flag.results else None,
                "count": len(flag.results),
                "ratio": flag.ratio,
                "gravity": gate.gravity(flag.kind, flag.ratio),
            }
            for flag in self.flags
        ]
        return {"flags": flags, "doubts": self.doubts}


def standing(
    history: History,
    request: Request,
    line: Sequence[str],
    troubles: Sequence[Trouble],
    shown: Shown,
) -> Standing:
    """`line` names the rounds of the troubles."""
    try:
        answer = bare_answer(history, request)
        flags = list(_of_the_gate(gate.objections(answer), answer.rounds[1], shown))
        doubts = [] if flags else list(gate.doubts(answer.comparison))
    except UserError as refusal:
        flags, doubts = [Flag("uncovered", str(refusal), True)], []
    told = {(flag.kind, flag.a, result) for flag in flags for result in flag.results}
    older = [one for one in troubles if (one.kind, line[one.good.round], one.latest.result) not in told]
    flags += [_lasting(group, line) for group in grouped(older)]
    return Standing(sorted(flags, key=lambda flag: gate.gravity(flag.kind, flag.ratio)), doubts)


def _of_the_gate(objections: Sequence[gate.Objection], last: str, shown: Shown) -> Iterator[Flag]:
    for one in objections:
        results = [result for pair in one.pairs if pair.b and (result := shown(pair.b))]
        yield Flag(one.kind, one.words, True, one.comparison.a.name.removeprefix("round "), last, results, one.ratio)


def _lasting(group: Sequence[Trouble], line: Sequence[str]) -> Flag:
    kind, good, since, latest, ratio = group[0]
    amount = counted(len(group), "total" if latest.result.rows[-1].is_total else "point")
    began, before = line[since], line[good.round]
    words = {
        "failing": f"Failing since round {began}: {amount} that passed in round {before}.",
        "unchecked": f"Changed unchecked in round {began}: the output of {amount}, last verified in round {before}.",
        "slower": f"Slower since round {began}: {amount} still behind round {before}.",
    }[kind]
    if kind == "slower" and (trust := TRUST.of(latest.model)) and trust.doubts(gap_between(ratio, 1)):
        words += " The modelled gap is too small to trust."
    if latest.round < len(line) - 1:
        words += f" Round {line[-1]} does not show otherwise."
    return Flag(kind, words, False, before, line[latest.round], [one.latest.result for one in group], ratio)
