"""Two sides' points, pair by pair: did it get faster, and is it still right?

report/assets/logic/compare.js does the same in the page, for any two rounds. A test holds the two together.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from xbench.analysis.failures import is_fixed
from xbench.analysis.matching import Match, by_parameters, match
from xbench.analysis.results import Result, modelled_times, shapes_of, varying
from xbench.analysis.rivals import against_one, best_against_best
from xbench.analysis.rows import FAILURES, MODELLED, StoredRow
from xbench.analysis.selection import Side
from xbench.analysis.signatures import read_signature
from xbench.analysis.splitting import DEVICE_KEYS
from xbench.analysis.statistics import Repeats, Thresholds, geometric_mean, judge, pool_drift, verdict
from xbench.analysis.text import listing, show
from xbench.analysis.totals import INPUTS, PROGRAM, REGION, SCRIPT, conditions
from xbench.analysis.trust import Trust, gap_between
from xbench.inputs.record import read_inputs

JUDGED = ("faster", "slower", "same", "unsure")
VERDICTS = (*JUDGED, "new", "gone", "newly_failing", "failing", "fixed")
# A ratio of e^50 says as much as an infinite one, and does not overflow.
MAX_HALF_WIDTH = 50
BY_ORDER = "paired by launch order, as a side does not say what its programs were"
NOT_RETESTED = "B passed with other inputs or fewer checks, which does not show that A's failure is fixed"
ON_THE_LOOK_ALIKE = "stock ops are part of the total, and one side ran them on the look-alike"
COMMON_SEEDS = "the time depends on the seed, so only the seeds that both ran count"


@dataclass(slots=True)
class Pair:
    """A point on both sides. Either may be missing."""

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
    with_dispatch: tuple[float | None, float | None] = (None, None)  # modelled, of A and of B
    interleaved: bool = False
    is_to_baseline: bool = False  # A is one point for all of B
    # Of a modelled `faster` or `slower`: how often the model picks the card's winner at this gap. Is that enough?
    model_right: float | None = None
    is_trusted: bool | None = None

    @property
    def params(self) -> dict[str, Any]:
        if self.a is None or self.b is None or self.a.key == self.b.key or self.is_to_baseline:
            return (self.b or self.a).params  # type: ignore[union-attr]
        a, b = self.a.params, self.b.params
        changed = [
            name for name in a if b.get(name, a[name]) != a[name] and not (name == PROGRAM and self.b.is_scripts)
        ]
        return a | b | {name: f"{show(a[name])} -> {show(b[name])}" for name in changed}

    @property
    def name(self) -> str | None:
        """What a script launched."""
        row = (self.b or self.a).rows[-1]  # type: ignore[union-attr]
        return row.xb_name if row.xb_script and not row.is_total else None

    @property
    def has_changed_unchecked(self) -> bool:
        return self.bit_identical is False and self.b is not None and not self.b.verified

    def say(self, text: str) -> None:
        self.message = f"{self.message}; {text}" if self.message else text


@dataclass
class Comparison:
    a: Side
    b: Side
    thresholds: Thresholds
    by: str | None  # what tells the sides apart, if they are of one round
    pairs: list[Pair]
    obstacles: list[str]  # how the sides differ, so that they are compared only if the user insists
    drift: float = 0.0  # between runs, as assumed or as the repeats show it
    notes: list[str] = field(default_factory=list)
    totals: list[Pair] = field(default_factory=list)  # of scripts and tests, each followed by those of its regions
    bests: list[Pair] = field(default_factory=list)  # each side's quickest point, for each set of shapes
    trust: Trust | None = None  # in today's model

    def trust_in(self, side: Side) -> Trust | None:
        return self.trust and self.trust.of(side.setup.model)

    @property
    def geometric_mean(self) -> float | None:
        return geometric_mean([pair.ratio for pair in self.pairs if pair.ratio and pair.verdict in JUDGED])

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(pair.verdict for pair in self.pairs)
        return {name or "no verdict": found[name] for name in (*VERDICTS, None) if found[name]}

    @property
    def axes(self) -> list[str]:
        names = [name for name in varying(self.b.results + self.a.results) if name != self.by]
        # Inputs that differ only between the sides are named in the pairs' messages.
        return [name for name in names if name != INPUTS or any(name in varying(s.results) for s in (self.a, self.b))]


def compare_sides(
    a: Side,
    b: Side,
    thresholds: Thresholds,
    *,
    force: bool = False,
    ignore: Collection[str] = (),
    by: str | None = None,
    trust: Trust | None = None,
    to_baseline: bool = False,
) -> Comparison:
    shared_runs = set() if by else {row.run_id for row in a.rows} & {row.run_id for row in b.rows}
    # What a formula made of the chip or of the other parameters follows from them, so it need not match.
    followers = derived(a) & derived(b) - {by, *ignore} if by else set()
    unmatched = [*ignore, by, *followers] if by else ignore
    totals = by_parameters(a.totals, b.totals, {*unmatched, INPUTS, *[SCRIPT] * (a.is_imported != b.is_imported)})
    if to_baseline:
        matched, totals = against_one(a, b)
    elif by == REGION:
        a.results, b.results, matched, totals = a.totals, b.totals, totals, []
    else:
        matched = match(a.results, b.results, unmatched)
    pairs = [_pair(found, shared_runs) for found in matched]
    key = DEVICE_KEYS.get(by or "")
    meant = (key.field, *key.implies) if key else ()
    obstacles = [text for name, text in a.setup.differences(b.setup).items() if name not in meant]
    comparison = Comparison(a, b, thresholds.on(b.setup.arch), by, pairs, obstacles, trust=trust)
    comparison.totals = [_pair(found, shared_runs) for found in totals if by != PROGRAM]
    if by != REGION and "device" not in meant:
        comparison.bests = [_pair(found, shared_runs) for found in best_against_best(a, b)]
    for pair in (*comparison.totals, *pairs) if to_baseline else ():
        pair.is_to_baseline = True
    timed = [pair for pair in pairs if pair.time_a and pair.time_b]
    if timed and "device" not in meant and all(pair.timing_a != pair.timing_b for pair in timed):
        methods = dict.fromkeys(f"{pair.timing_a} against {pair.timing_b}" for pair in timed)
        obstacles.append(f"timing method ({', '.join(methods)})")
    for own in (comparison.totals, comparison.bests, pairs):
        comparable = []
        for pair in (pair for pair in own if pair.time_a and pair.time_b):
            if obstacles and not force:
                pair.say(f"not compared: different {', '.join(obstacles)}")
            elif pair.timing_a != pair.timing_b and not (force or "device" in meant):
                pair.say(f"not compared: different timing method ({pair.timing_a} against {pair.timing_b})")
            else:
                comparable.append(pair)
        # The best of many noisy points is partly the luckiest.
        _give_verdicts(comparison, comparable, len(a.results) + len(b.results) if own is comparison.bests else 1)
        for pair in comparable:
            if doubt := _other_work(pair, followers, by, force, to_baseline or own is comparison.bests):
                pair.verdict = pair.ratio_low = pair.ratio_high = None
                pair.say(doubt)
            elif pair.timing_b == MODELLED and pair.verdict in ("faster", "slower"):
                _weigh(comparison, pair)
    return comparison


def _weigh(comparison: Comparison, pair: Pair) -> None:
    # The rates are of rivals on one card, whose errors partly cancel. Those of two chips do not.
    if (trust := comparison.trust_in(comparison.b)) and comparison.a.setup.chip == comparison.b.setup.chip:
        assert pair.time_a and pair.time_b
        gap = gap_between(pair.time_a.time, pair.time_b.time)
        pair.model_right, pair.is_trusted = trust.band(gap).right, not trust.doubts(gap)
        if not pair.is_trusted:
            pair.say(trust.caveat(trust.band(gap)))


def _other_work(pair: Pair, followers: Collection[str], by: str | None, force: bool, is_rival: bool) -> str | None:
    """Why the two sides may not have done the same work."""
    assert pair.a and pair.b
    if differing := sorted(name for name in followers if pair.a.params.get(name) != pair.b.params.get(name)):
        return f"the work may differ; --ignore {','.join(differing)} gives a verdict"
    a, b = pair.a.rows[-1], pair.b.rows[-1]
    if a.is_total and (a.xb_op or b.xb_op) and a.is_under_real_ttnn != b.is_under_real_ttnn:
        return ON_THE_LOOK_ALIKE
    is_unlike = pair.a.key != pair.b.key and not pair.name and pair.is_to_baseline
    if is_unlike and not force and shapes_of(pair.a) != shapes_of(pair.b):
        return "its tensors' shapes are not the baseline's, so its work may differ; --force gives a verdict"
    if force or not (a.xb_inputs and b.xb_inputs) or a.is_imported or b.is_imported:
        return None
    in_a, in_b = conditions(a), conditions(b)
    # What only one value of `by` reads follows from that value.
    names = in_a.keys() & in_b.keys() if by else in_a.keys() | in_b.keys()
    differing = sorted(name for name in names if in_a.get(name) != in_b.get(name))
    # The parameters of a baseline or of a best point are meant to differ, and they make a swept script's arguments.
    is_meant = by or (is_rival and pair.a.key != pair.b.key)
    if a.is_total and not is_meant and read_inputs(a.xb_inputs).arguments != read_inputs(b.xb_inputs).arguments:
        differing.append("their arguments")
    return (
        f"the sides differ in {listing(differing)}, so their work may too; --force gives a verdict"
        if differing
        else None
    )


def derived(side: Side) -> set[str]:
    """The parameters that are formulas in all its rows."""
    names = [set((text or "").split(",")) for text in {row.xb_derived for row in side.rows}]
    return set.intersection(*names) - {""} if names else set()


def _pair(found: Match, shared_runs: Collection[str]) -> Pair:
    a, b = found
    pair = Pair(a, b)
    if a and b and shared_runs and (near := _narrowed(a, b, "run_id", shared_runs)):
        (a, b), pair.interleaved = near, True
    if a and b and a.timing == b.timing == MODELLED and (near := _on_common_seeds(a, b)):
        a, b = near
        pair.say(COMMON_SEEDS)
    common = next((method for method in b.timed if method in a.timed), None) if a and b else None
    if a and (method := common or a.timing):
        pair.timing_a, pair.time_a = method, a.time_by(method, pair.interleaved)
    if b and (method := common or b.timing):
        pair.timing_b, pair.time_b = method, b.time_by(method, pair.interleaved)
    pair.with_dispatch = (a.with_dispatch if a else None, b.with_dispatch if b else None)

    if a and b and a.status == b.status == "ok":
        pair.bit_identical, remarks = bit_identical(a.rows, b.rows)
        for remark in remarks:
            pair.say(remark)
        if not (a.timing and b.timing):
            reason = (b if a.timing else a).rows[-1].message  # which only a total has
            pair.say(
                "not timed" + (" in B" if a.timing else " in A" if b.timing else "") + f": {reason}" * bool(reason)
            )
        if bool(a.rows[-1].xb_script) and not (a.rows[-1].xb_identity and b.rows[-1].xb_identity):
            pair.say(BY_ORDER)
        if a.rows[-1].is_imported != b.rows[-1].is_imported and pair.name:
            in_a, in_b = (read_signature(one.rows[-1].xb_signature) for one in (a, b))
            if in_a.kernels and in_b.kernels and (in_a.kernels, in_a.cores) != (in_b.kernels, in_b.cores):
                pair.say("the sides ran other kernels, or on another number of cores")
    else:
        pair.verdict = _fate(a.status if a else None, b.status if b else None)
        if a and b and pair.verdict == "fixed" and not is_fixed(a.rows[-1], b.rows):
            pair.verdict = None
            pair.say(NOT_RETESTED)
        if odd := next((result for result in (b, a) if result and result.status != "ok"), None):
            pair.say(": ".join(filter(None, ("A" if odd is a else "", odd.status, odd.message))))
    if b and b.status == "ok" and b.remark:
        pair.say(f"in B, {b.remark}")
    return pair


def _narrowed(a: Result, b: Result, column: str, values: Collection[Any]) -> tuple[Result, Result] | None:
    near_a, near_b = a.within(column, values), b.within(column, values)
    return (near_a, near_b) if near_a and near_b else None


def _on_common_seeds(a: Result, b: Result) -> tuple[Result, Result] | None:
    """None if all rows can count. Otherwise a seed that only one side ran would read as a change in the code."""
    in_a, in_b = (modelled_times(result.timed[MODELLED]) for result in (a, b))
    if in_a.keys() == in_b.keys() or all(len(set(times.values())) == 1 for times in (in_a, in_b)):
        return None
    return _narrowed(a, b, "seed", in_a.keys() & in_b.keys())


def _fate(a: str | None, b: str | None) -> str | None:
    """Of a point that is not ok on both sides."""
    if b in FAILURES:
        return "failing" if a in FAILURES else "newly_failing"
    if b == "ok":
        return "fixed" if a in FAILURES else "new"
    if a == "ok" or a in FAILURES or b is None:
        return "gone"
    return "new" if a is None else None


def bit_identical(a: Sequence[StoredRow], b: Sequence[StoredRow]) -> tuple[bool | None, list[str]]:
    """None unless both sides recorded an output from the same inputs. Also what a reader should know of that."""
    if a[0].xb_script and ending(a[0]) != ending(b[0]):
        return None, []
    if len(a) == len(b) == 1 and a[0].seed == b[0].seed and a[0].output_digest and b[0].output_digest:
        return a[0].output_digest == b[0].output_digest, []
    outputs = [{(row.seed, row.output_digest) for row in rows if row.output_digest} for rows in (a, b)]
    seeds = [{seed for seed, _ in side} for side in outputs]
    remarks = [
        f"the output varies between runs of {name}"
        for name, side, its_seeds in zip("AB", outputs, seeds, strict=True)
        if len(side) > len(its_seeds)
    ]
    if common := seeds[0] & seeds[1]:
        return sum(seed in common for seed, _ in outputs[0] | outputs[1]) == len(common), remarks
    return None, [*remarks, "the seeds differ"] if all(seeds) else remarks


def ending(row: StoredRow) -> object:
    """A script's outputs compare only if they are of the same inputs, and if totals end with the same shapes."""
    return bool(row.xb_identity), *conditions(row).items(), row.is_total and row.xb_name


def _give_verdicts(comparison: Comparison, pairs: Sequence[Pair], picked_from: int) -> None:
    thresholds = comparison.thresholds
    measured, times = [], []
    for pair in pairs:
        assert pair.time_a and pair.time_b
        pair.ratio = pair.time_b.time / pair.time_a.time
        if "instruments" in comparison.a.setup.differences(comparison.b.setup):
            pair.say("times with and without debugging code get no verdict")
        elif MODELLED not in (pair.timing_a, pair.timing_b):
            measured.append(pair)
            times.append((pair.time_a, pair.time_b))
        elif pair.timing_a != pair.timing_b:
            if not comparison.by:
                pair.say("a modelled and a measured time get no verdict")
        elif comparison.a.setup.model != comparison.b.setup.model:
            pair.say("times from two versions of the model get no verdict")
        else:
            pair.verdict = verdict(pair.time_a.time, pair.time_b.time, 0.0, 0.0, thresholds)
            pair.ratio_low = pair.ratio_high = pair.ratio
    drift = pool_drift(times, thresholds.drift)
    comparison.drift = math.sqrt(drift.variance)
    judged = judge(times, drift, thresholds, picked_from)
    for pair, (a, b), (found, half_width) in zip(measured, times, judged, strict=True):
        pair.verdict = found
        if half_width < MAX_HALF_WIDTH:
            pair.ratio_low, pair.ratio_high = (b.time / a.time * math.exp(sign * half_width) for sign in (-1, 1))
        else:
            pair.say("too few samples to tell the noise")
