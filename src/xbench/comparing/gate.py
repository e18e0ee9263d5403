"""`--fail-on-regression`: every reason not to let B pass. It passes only what it has compared."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from xbench.analysis.comparison import JUDGED, Comparison, Pair
from xbench.analysis.results import Result
from xbench.analysis.rows import FAILURES
from xbench.analysis.selection import Side, setups, side
from xbench.analysis.text import listing
from xbench.comparing.question import Answer, Request, compare, how_to_make_alike
from xbench.terminal import counted


def objections(answer: Answer) -> Iterator[str]:
    request, comparison = answer.request, answer.comparison
    if answer.passed_over:
        yield f"Round {listing(answer.passed_over)} came later and was not compared. Name the two rounds to compare."
    on_devices = [comparison]
    if request.by is None and not request.baseline:
        for b in _on_other_devices(request, answer):
            a = side(comparison.a.name, answer.rows[0], b.setup)
            on_devices.append(compare(request, a, b))
            if not a.rows and b.setup._replace(model=None) == comparison.b.setup._replace(model=None):
                advice = how_to_make_alike(request, answer.rounds, b)
                yield f"The rows of {b.name} from {b.setup.describe()} were not compared. {advice}"
    everything = [one for first in on_devices for one in (first, *_further_back(request, answer, first))]
    for one in everything:
        where = "" if one is comparison else f" than in {one.a.name} on {one.b.setup.describe()}"
        for noun, pairs in (("total", one.totals), ("point", one.pairs)):
            if slower := [pair for pair in pairs if pair.verdict == "slower"]:
                yield f"Regression: {counted(len(slower), noun)} slower{where}.{_caveat(slower)}"
    for one in on_devices:
        where = "" if one is comparison else f" on {one.b.setup.describe()}"
        if failing := one.counts.get("newly_failing"):
            yield f"Regression: {counted(failing, 'point')} newly failing{where}."
        if changed := sum(map(_changed_unchecked, one.pairs)) or sum(map(_changed_unchecked, one.totals)):
            yield f"The output changed at {counted(changed, 'point')}{where}, and nothing checked it."
        if not_run := sum(result.status == "not_run" for result in one.b.results):
            yield f"{counted(not_run, 'point')} of {one.b.name} did not run{where}."
    if not any(map(_has_compared, everything)):
        yield "No point has times to compare on both sides, so nothing shows that there is no regression."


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


def _changed_unchecked(pair: Pair) -> bool:
    return pair.bit_identical is False and pair.b is not None and not pair.b.verified


def _failed_without_retest(pair: Pair) -> bool:
    return pair.verdict is None and pair.a is not None and pair.a.status in FAILURES


def _on_other_devices(request: Request, answer: Answer) -> Iterator[Side]:
    """B's rows from each other device or chip, by the latest model that ran there."""
    b = answer.comparison.b
    latest = {setup._replace(model=None): setup for setup in reversed(setups(answer.rows[1], request.wanted))}
    return (side(b.name, answer.rows[1], setup) for setup in latest.values() if setup != b.setup)


def _further_back(request: Request, answer: Answer, first: Comparison) -> Iterator[Comparison]:
    """Points that A did not time, against the last round that did, or a broken or partial A would hide a slowdown."""
    if request.by is not None or request.a is not None or request.baseline:
        return
    waiting = _unjudged(first)
    for name in answer.history.before(answer.rounds[1]):
        if not waiting:
            return
        a = side(f"round {name}", answer.history.rows(name), first.b.setup)
        # Fewer points on this side would let each pair with partners that belong to others.
        whole = compare(request, a, first.b)
        pairs, totals = (
            [pair for pair in own if pair.b in waiting and pair.verdict in JUDGED]
            for own in (whole.pairs, whole.totals)
        )
        waiting -= {pair.b for pair in (*pairs, *totals)}
        yield replace(whole, pairs=pairs, totals=totals)


def _unjudged(comparison: Comparison) -> set[Result]:
    pairs = (*comparison.pairs, *comparison.totals)
    return {pair.b for pair in pairs if pair.b and pair.b.time and pair.verdict not in JUDGED}


def _has_compared(comparison: Comparison) -> bool:
    if comparison.b.setup.device == "sim":  # it never has times, so its checks are all that there is to compare
        return any(pair.a and pair.b and pair.b.verified for pair in comparison.pairs)
    return any(pair.ratio_low is not None for pair in (*comparison.pairs, *comparison.totals))
