"""Every reason not to let B pass, for `--fail-on-regression` and the report. It passes only what it has compared."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

from xbench.analysis.comparison import JUDGED, Comparison, Pair
from xbench.analysis.lasting import Kind
from xbench.analysis.rows import FAILURES
from xbench.analysis.selection import Side, setups, side
from xbench.analysis.summary import named, speed_up
from xbench.analysis.text import listing
from xbench.comparing.question import Answer, Request, compare, how_to_make_alike
from xbench.terminal import counted


class Objection(NamedTuple):
    kind: Kind
    words: str  # they hold no parameter's value
    comparison: Comparison
    pairs: Sequence[Pair] = ()  # the worst first

    @property
    def ratio(self) -> float:
        return (self.pairs[0].ratio or 1.0) if self.kind == "slower" else 1.0

    def __str__(self) -> str:
        if self.kind != "slower" or not (worst := self.pairs[0].b):
            return self.words
        what = "" if worst.rows[-1].is_total else f"{named(worst, self.comparison.axes)}, "
        return f"{self.words} The worst is {what}{speed_up(self.ratio)}."


def gravity(kind: Kind, ratio: float) -> tuple[int, float]:
    """Sorts the worst first."""
    return get_args(Kind).index(kind), -ratio


def objections(answer: Answer) -> list[Objection]:
    return sorted(_objections(answer), key=lambda objection: gravity(objection.kind, objection.ratio))


def _objections(answer: Answer) -> Iterator[Objection]:
    request, comparison = answer.request, answer.comparison

    def uncovered(words: str) -> Objection:
        return Objection("uncovered", words, comparison)

    if later := listing(answer.passed_over):
        yield uncovered(f"Round {later} came later and was not compared. Name the two rounds to compare.")
    on_devices = [comparison]
    if request.by is None and not request.baseline:
        for b in _on_other_devices(request, answer):
            a = side(comparison.a.name, answer.rows[0], b.setup)
            on_devices.append(compare(request, a, b))
            if not a.rows and b.setup._replace(model=None) == comparison.b.setup._replace(model=None):
                advice = how_to_make_alike(request, answer.rounds, b)
                yield uncovered(f"The rows of {b.name} from {b.setup.describe()} were not compared. {advice}")
    everything = [one for first in on_devices for one in (first, *_further_back(request, answer, first))]
    for one in everything:
        yield from _regressions(one, comparison)
    for one in on_devices:
        if not_run := sum(result.status == "not_run" for result in one.b.results):
            yield uncovered(f"{counted(not_run, 'point')} of {one.b.name} did not run{_where(one, comparison)}.")
    if not any(map(_has_compared, everything)):
        yield uncovered("No point has times to compare on both sides, so nothing shows that there is no regression.")


def _where(one: Comparison, first: Comparison) -> str:
    return "" if one.b is first.b else f" on {one.b.setup.describe()}"


def _regressions(one: Comparison, first: Comparison) -> Iterator[Objection]:
    where, is_further = _where(one, first), one is not first
    for noun, pairs in (("total", one.totals), ("point", one.pairs)):
        if slower := sorted((pair for pair in pairs if pair.verdict == "slower"), key=lambda pair: -(pair.ratio or 1)):
            than = f" than in {one.a.name}" * is_further
            words = f"Regression: {counted(len(slower), noun)} slower{than}{where}.{_caveat(slower)}"
            yield Objection("slower", words, one, slower)
    if failing := [pair for pair in one.pairs if pair.verdict == "newly_failing"]:
        yield Objection("failing", f"Regression: {counted(len(failing), 'point')} newly failing{where}.", one, failing)
    points, totals = ([pair for pair in own if pair.has_changed_unchecked] for own in (one.pairs, one.totals))
    if changed := points or totals:
        since = f" since {one.a.name}" * is_further
        words = f"The output changed at {counted(len(changed), 'point')}{since}{where}, and nothing checked it."
        yield Objection("unchecked", words, one, changed)


def doubts(comparison: Comparison) -> Iterator[str]:
    """What a pass does not cover."""
    for pair in (pair for pair in comparison.totals if pair.b and pair.b.status == "ok" and pair.verdict is None):
        yield f"The gate does not cover a total: {pair.message}."
    for verdict, meaning in (("unsure", "too noisy to judge"), ("gone", f"missing from {comparison.b.name}")):
        if count := comparison.counts.get(verdict):
            yield f"The gate does not cover {counted(count, 'point')} {meaning}."
    passed = [pair for pair in comparison.pairs if pair.b and pair.b.status == "ok"]
    if count := sum(pair.verdict is None for pair in passed):
        yield f"The gate does not cover the speed of {counted(count, 'point')} without comparable times."
    if count := sum(not pair.b.verified for pair in passed if pair.b):
        yield f"The gate does not cover the output of {counted(count, 'point')} that no check verified."
    if count := sum(map(_failed_without_retest, passed)):
        yield f"The gate does not cover {counted(count, 'point')} that failed with other inputs or more checks."
    if count := sum(result.status in FAILURES for result in comparison.b.results):
        yield f"The gate lets {counted(count, 'point')} go on failing, as in {comparison.a.name}."


def _caveat(slower: Sequence[Pair]) -> str:
    """A modelled slowdown fails the gate even if a card might not show it: it is exact, and small ones add up."""
    if not (close := sum(pair.is_trusted is False for pair in slower)):
        return ""
    which = "The" if close == len(slower) else f"For {close:,} of them the"
    return (
        f" {which} modelled gap is too small to trust, so a card may disagree. --min-change sets what the gate allows."
    )


def _failed_without_retest(pair: Pair) -> bool:
    return pair.verdict is None and pair.a is not None and pair.a.status in FAILURES


def _on_other_devices(request: Request, answer: Answer) -> Iterator[Side]:
    """B's rows from each other device or chip, by the latest model that ran there."""
    b = answer.comparison.b
    latest = {setup._replace(model=None): setup for setup in reversed(setups(answer.rows[1], request.wanted))}
    return (side(b.name, answer.rows[1], setup) for setup in latest.values() if setup != b.setup)


def _further_back(request: Request, answer: Answer, first: Comparison) -> Iterator[Comparison]:
    """Points that A lacks, against the last round that has them, or a broken or partial A would hide a regression."""
    if request.by is not None or request.a is not None or request.baseline:
        return
    waiting = {pair.b for pair in (*first.pairs, *first.totals) if _is_open(pair)}
    for name in answer.history.before(answer.rounds[1]):
        if not waiting:
            return
        if f"round {name}" == first.a.name:
            continue
        a = side(f"round {name}", answer.history.rows(name), first.b.setup)
        # Fewer points on this side would let each pair with partners that belong to others.
        whole = compare(request, a, first.b)
        pairs, totals = (
            [pair for pair in own if pair.b in waiting and not _is_open(pair)] for own in (whole.pairs, whole.totals)
        )
        waiting -= {pair.b for pair in (*pairs, *totals)}
        yield replace(whole, pairs=pairs, totals=totals)


def _is_open(pair: Pair) -> bool:
    """Whether B has a time, or failing that an unchecked output, that this pair does not settle."""
    if pair.b is None or pair.b.status != "ok":
        return False
    if pair.b.time:
        return pair.verdict not in JUDGED
    return not pair.b.verified and pair.bit_identical is None and bool(pair.b.rows[-1].output_digest)


def _has_compared(comparison: Comparison) -> bool:
    if comparison.b.setup.device == "sim":  # it never has times, so its checks are all that there is to compare
        return any(pair.a and pair.b and pair.b.verified for pair in comparison.pairs)
    return any(pair.ratio_low is not None for pair in (*comparison.pairs, *comparison.totals))
