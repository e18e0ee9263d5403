"""Two sides' points, pair by pair: did it get faster, and is it still right?"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from xbench.analysis.matching import Match, match
from xbench.analysis.results import Result, collect, names_of, varying
from xbench.analysis.rows import FAILURES, StoredRow
from xbench.analysis.selection import Side
from xbench.analysis.statistics import Repeats, Thresholds, geometric_mean, margin, pool_drift, verdict
from xbench.analysis.text import listing, show
from xbench.terminal import counted

MODELLED = "model"
JUDGED = ("faster", "slower", "same", "unsure")
VERDICTS = (*JUDGED, "new", "gone", "newly_failing", "failing", "fixed")
REGRESSIONS = ("slower", "newly_failing")
# A ratio of e^50 says as much as an infinite one, and does not overflow.
MAX_HALF_WIDTH = 50


@dataclass(slots=True)
class Pair:
    """One pair of points. Either may be missing."""

    a: Result | None
    b: Result | None
    time_a: Repeats | None = None
    time_b: Repeats | None = None
    timing_a: str | None = None
    timing_b: str | None = None
    ratio: float | None = None
    ratio_low: float | None = None
    ratio_high: float | None = None
    verdict: str | None = None
    bit_identical: bool | None = None
    message: str = ""
    interleaved: bool = False

    @property
    def params(self) -> dict[str, Any]:
        if self.a is None or self.b is None or self.a.key == self.b.key:
            return (self.b or self.a).params  # type: ignore[union-attr]
        a, b = self.a.params, self.b.params
        return a | b | {name: f"{show(a[name])} -> {show(b[name])}" for name in a if b.get(name, a[name]) != a[name]}

    def say(self, text: str) -> None:
        self.message = f"{self.message}; {text}" if self.message else text


@dataclass
class Comparison:
    a: Side
    b: Side
    points_a: list[Result]
    points_b: list[Result]
    thresholds: Thresholds
    outcomes: list[Pair]
    obstacles: list[str]  # how the sides differ, so that they are compared only if the user insists
    notes: list[str] = field(default_factory=list)

    @property
    def geometric_mean(self) -> float | None:
        return geometric_mean([o.ratio for o in self.outcomes if o.ratio and o.verdict in JUDGED])

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(outcome.verdict for outcome in self.outcomes)
        return {name or "no verdict": found[name] for name in (*VERDICTS, None) if found[name]}

    @property
    def regressions(self) -> int:
        return sum(outcome.verdict in REGRESSIONS for outcome in self.outcomes)

    @property
    def axes(self) -> list[str]:
        points = self.points_b + self.points_a
        return varying([point.key for point in points], names_of(points))


def compare_sides(
    a: Side,
    b: Side,
    thresholds: Thresholds,
    *,
    force: bool = False,
    ignore: Collection[str] = (),
    by: str | None = None,
    points: tuple[list[Result], list[Result]] | None = None,
) -> Comparison:
    """`by` is the parameter that tells the sides apart, if they are of one round. `points` saves collecting them."""
    points_a, points_b = points or (collect(a.attempts), collect(b.attempts))
    shared_runs = set() if by else {row.run_id for row in a.attempts} & {row.run_id for row in b.attempts}
    pairs = match(points_a, points_b, [*ignore, by] if by else ignore)
    outcomes = [_outcome(pair, shared_runs) for pair in pairs]
    comparison = Comparison(a, b, points_a, points_b, thresholds, outcomes, a.setup.differences(b.setup))
    _judge(comparison, force)
    comparison.notes += _notes(comparison, ignore, by)
    return comparison


def _outcome(pair: Match, shared_runs: Collection[str]) -> Pair:
    a, b = pair
    outcome = Pair(a, b)
    if a and b and shared_runs and (near_a := a.within(shared_runs)) and (near_b := b.within(shared_runs)):
        a, b, outcome.interleaved = near_a, near_b, True
    common = next((method for method in b.timed if method in a.timed), None) if a and b else None
    if a and a.timing:
        outcome.timing_a = common or a.timing
        outcome.time_a = a.time_by(outcome.timing_a, outcome.interleaved)
    if b and b.timing:
        outcome.timing_b = common or b.timing
        outcome.time_b = b.time_by(outcome.timing_b, outcome.interleaved)

    if a and b and a.status == b.status == "ok":
        outcome.bit_identical = _bit_identical(a.rows, b.rows, outcome)
        if not (a.timing and b.timing):
            outcome.say("not timed" + (" in B" if a.timing else " in A" if b.timing else ""))
    else:
        outcome.verdict = _fate(a.status if a else None, b.status if b else None)
        for point, where in ((b, ""), (a, "A: ")):
            if point and point.status != "ok" and not outcome.message:
                outcome.say(where + ": ".join(filter(None, (point.status, point.rows[-1].message))))
    if b and b.earlier_failure:
        outcome.say(f"an earlier attempt in B ended as {b.earlier_failure}")
    return outcome


def _fate(a: str | None, b: str | None) -> str | None:
    """Of a point that is not ok on both sides."""
    if b in FAILURES:
        return "failing" if a in FAILURES else "newly_failing"
    if b == "ok":
        return "fixed" if a in FAILURES else "new"
    if a == "ok" or a in FAILURES or b is None:
        return "gone"
    return "new" if a is None else None


def _bit_identical(a: Sequence[StoredRow], b: Sequence[StoredRow], outcome: Pair) -> bool | None:
    """None unless both sides recorded an output from the same inputs."""
    if len(a) == len(b) == 1 and a[0].seed == b[0].seed and a[0].output_digest and b[0].output_digest:
        return a[0].output_digest == b[0].output_digest
    outputs = [{(row.seed, row.output_digest) for row in rows if row.output_digest} for rows in (a, b)]
    seeds = [{seed for seed, _ in side} for side in outputs]
    for name, side, its_seeds in zip("AB", outputs, seeds, strict=True):
        if len(side) > len(its_seeds):
            outcome.say(f"the output varies between runs of {name}")
    common = seeds[0] & seeds[1]
    if not common:
        if all(seeds):
            outcome.say("the seeds differ")
        return None
    return sum(seed in common for seed, _ in outputs[0] | outputs[1]) == len(common)


def _judge(comparison: Comparison, force: bool) -> None:
    thresholds = comparison.thresholds
    timed = [(o, o.time_a, o.time_b) for o in comparison.outcomes if o.time_a and o.time_b]
    if timed and all(o.timing_a != o.timing_b for o, _, _ in timed):
        methods = dict.fromkeys(f"{o.timing_a} against {o.timing_b}" for o, _, _ in timed)
        comparison.obstacles.append(f"timing method ({', '.join(methods)})")
    drift = pool_drift(((a, b) for o, a, b in timed if MODELLED not in (o.timing_a, o.timing_b)), thresholds.drift)
    if drift.variance > (1.5 * thresholds.drift) ** 2:
        comparison.notes.append(
            f"Repeated runs drift by {math.sqrt(drift.variance):.1%}, not the {thresholds.drift:.1%} assumed, "
            "so the intervals are wider."
        )
    for outcome, a, b in timed:
        if not force and (comparison.obstacles or outcome.timing_a != outcome.timing_b):
            differing = f"timing method ({outcome.timing_a} against {outcome.timing_b})"
            outcome.say(f"not compared: different {', '.join(comparison.obstacles) or differing}")
            continue
        outcome.ratio = b.time / a.time
        modelled = outcome.timing_a == MODELLED
        if modelled != (outcome.timing_b == MODELLED):
            outcome.say("a modelled and a measured time get no verdict")
        elif modelled and comparison.a.setup.model != comparison.b.setup.model:
            outcome.say("times from two versions of the model get no verdict")
        else:
            half_width = 0.0 if modelled else margin((a, b), drift, thresholds)
            outcome.verdict = verdict(a.time, b.time, half_width, thresholds)
            if half_width < MAX_HALF_WIDTH:
                reach = math.exp(half_width)
                outcome.ratio_low, outcome.ratio_high = outcome.ratio / reach, outcome.ratio * reach
            else:
                outcome.say("too few samples to tell the noise")


def _notes(comparison: Comparison, ignore: Collection[str], by: str | None) -> list[str]:
    a, b, outcomes = comparison.a, comparison.b, comparison.outcomes
    notes = []
    if interleaved := sum(outcome.interleaved for outcome in outcomes):
        notes.append(f"The rounds were run interleaved: only those runs are used for {counted(interleaved, 'point')}.")
    names_a, names_b = names_of(comparison.points_a), names_of(comparison.points_b)
    for side, own, other in ((a, names_a, names_b), (b, names_b, names_a)):
        if only := [name for name in own if name not in other]:
            notes.append(f"Only {side.name} has {listing(only)}; points are matched on the other parameters.")
        if side.left_out:
            notes.append(f"Left out of {side.name}: {counted(side.left_out, 'row')} not from {side.setup.describe()}.")
    if not any(outcome.a and outcome.b for outcome in outcomes):
        values_a, values_b = (set().union(*(p.key for p in ps)) for ps in (comparison.points_a, comparison.points_b))
        agreeing = {name for name, _ in values_a & values_b} | {by, *ignore}
        apart = [name for name in names_b if name in names_a and name not in agreeing]
        advice = f" They share no value of {listing(apart)}; --ignore {','.join(apart)} pairs them anyway."
        notes.append("No point has the same parameters on both sides." + (advice if apart else ""))
    if a.setup.device == b.setup.device and a.setup.model is None:
        versions = [sorted({row.device_version for row in side.attempts if row.device_version}) for side in (a, b)]
        if len({*versions[0], *versions[1]}) > 1:
            notes.append(f"The version of ttnn varies: {listing(versions[0])} against {listing(versions[1])}.")
        cards = [{(row.hostname, row.device_id) for row in side.attempts if row.total_us} for side in (a, b)]
        if all(cards) and len(cards[0] | cards[1]) > 1:
            shown = [listing(sorted(f"chip {chip} of {host}" for host, chip in side)) for side in cards]
            notes.append(f"The times come from several cards: {shown[0]} against {shown[1]}.")
    return notes
