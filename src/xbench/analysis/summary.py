"""A comparison as records and sentences, the same in every format."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

from xbench.analysis import with_dispatch
from xbench.analysis.breakdown import op_of
from xbench.analysis.comparison import JUDGED, Comparison, Pair
from xbench.analysis.ranking import Place, Ranking
from xbench.analysis.results import Result, launcher_of, names_of
from xbench.analysis.rows import MODELLED
from xbench.analysis.selection import MODELLED_DEVICE, Side
from xbench.analysis.statistics import geometric_mean
from xbench.analysis.text import label, listing, number, shortened
from xbench.analysis.totals import INPUTS, PROGRAM, REGION, SCRIPT
from xbench.terminal import counted

MOST_BESTS = 8
FIELDS = (
    "verdict",
    "ratio",
    "ratio_low",
    "ratio_high",
    "total_us_a",
    "total_us_b",
    "bit_identical",
    "verified_a",
    "verified_b",
    "status_a",
    "status_b",
    "timing_a",
    "timing_b",
    "runs_a",
    "runs_b",
    "message",
)
# A script's records also have these: what was launched, and the total of the script or test.
OF_SCRIPTS = ("xb_name", "xb_total_verdict", "xb_total_ratio", "xb_total_us_a", "xb_total_us_b")
# Where a side is modelled, they have these: how sure the verdict is, its ties for best, and times with dispatch.
OF_THE_MODEL = ("xb_trusted", "xb_model_right", "xb_best_a", "xb_best_b", *with_dispatch.OF_POINTS)
OF_MODELLED_SCRIPTS = ("xb_total_trusted", "xb_total_model_right", *with_dispatch.OF_TOTALS)


def _fields(pair: Pair) -> tuple[Any, ...]:
    return (
        pair.verdict,
        pair.ratio,
        pair.ratio_low,
        pair.ratio_high,
        pair.time_a and pair.time_a.time,
        pair.time_b and pair.time_b.time,
        pair.bit_identical,
        pair.a and pair.a.verified,
        pair.b and pair.b.verified,
        pair.a and pair.a.status,
        pair.b and pair.b.status,
        pair.timing_a,
        pair.timing_b,
        pair.time_a.runs if pair.time_a else 0,
        pair.time_b.runs if pair.time_b else 0,
        pair.message,
    )


def records(comparison: Comparison) -> tuple[list[str], list[tuple[Any, ...]]]:
    """Column names, and a row for each pair: its parameters, then FIELDS."""
    names = names_of(comparison.b.results + comparison.a.results)
    names = [name for name in names if name not in (SCRIPT, INPUTS) or name in comparison.axes]
    header = [f"params.{name}" if name in FIELDS else name for name in names]
    rows = [(*map(pair.params.get, names), *_fields(pair)) for pair in comparison.pairs]
    header += FIELDS
    is_modelled = MODELLED_DEVICE in (comparison.a.setup.device, comparison.b.setup.device)
    if any(pair.name for pair in comparison.pairs):
        header += OF_SCRIPTS + OF_MODELLED_SCRIPTS * is_modelled
        rows = [(*row, *more) for row, more in zip(rows, _of_scripts(comparison, is_modelled), strict=True)]
    if is_modelled:
        header += OF_THE_MODEL
        rows = [(*row, *more) for row, more in zip(rows, _of_the_model(comparison), strict=True)]
    return header, rows


def _of_scripts(comparison: Comparison, is_modelled: bool) -> Iterator[tuple[Any, ...]]:
    whole = {
        _launcher(result): total
        for total in comparison.totals
        for result in (total.a, total.b)
        if result and result.params[REGION] is None
    }
    for pair in comparison.pairs:
        total = whole.get(_launcher(pair.b or pair.a)) or Pair(None, None)
        modelled = (total.is_trusted, total.model_right, *with_dispatch.fields(total)) * is_modelled
        yield pair.name, total.verdict, total.ratio, *_fields(total)[4:6], *modelled


def _of_the_model(comparison: Comparison) -> Iterator[tuple[Any, ...]]:
    best: dict[Result | None, list[str]] = defaultdict(list)
    for side in (comparison.a, comparison.b):
        for name, ranking in _rankings(comparison, side).items():
            for place in (ranking.best, *ranking.tied(comparison.trust_in(side))):
                best[place.point].append(name)
    for pair in comparison.pairs:
        tied = (point and ",".join(best[point]) for point in (pair.a, pair.b))
        yield pair.is_trusted, pair.model_right, *tied, *with_dispatch.fields(pair)


def _launcher(result: Result | None) -> object:
    return result and launcher_of(result.key)


def totals(comparison: Comparison) -> list[str]:
    """A line for each script or test, and for each of its regions."""
    axes = [name for name in comparison.axes if name not in (PROGRAM, REGION)]
    lines = []
    for pair in comparison.totals:
        if not any(each and each.status == "ok" for each in (pair.a, pair.b)):
            continue
        region = {REGION: pair.params[REGION]} if pair.params[REGION] else {}
        about = label(pair.params | region, [*axes, *region])
        lines.append(f"Total{' of ' * bool(about)}{about}: {_change(pair)}.")
        if periods := with_dispatch.in_words(pair, " us"):
            lines[-1] += f" Modelled with dispatch in a trace: {periods}."
    return lines


def _change(pair: Pair) -> str:
    kinds = ["modelled us" if method == MODELLED else "us" for method in (pair.timing_a, pair.timing_b)]
    a, b = (number(time and time.time) for time in (pair.time_a, pair.time_b))
    if pair.time_a and pair.time_b and kinds[0] != kinds[1]:
        times = f"{a} {kinds[0]} -> {b} {kinds[1]}"
    else:
        times = f"{a} -> {b} {min(kinds)}"
    verdict = pair.verdict or "no verdict"
    if pair.ratio and pair.verdict in JUDGED:
        verdict = speed_up(pair.ratio) if pair.verdict in ("faster", "slower") else f"{verdict} ({pair.ratio:.3f})"
    elif (error := model_error(pair)) is not None:
        verdict = f"the model's error is {error:+.1%}"
    reason = f" ({shortened(pair.message, 200)})" if pair.message and pair.verdict is None else ""
    return f"{times}, {verdict}" + (f" ({pair.message})" if pair.is_trusted is False else reason)


def _best_against_best(comparison: Comparison) -> Iterator[str]:
    axes = [name for name in comparison.axes if name not in (PROGRAM, REGION)]
    bests = [pair for pair in comparison.bests if pair.ratio]
    for pair in bests[:MOST_BESTS]:
        assert pair.a and pair.b
        a, b = (label(point.params, axes) or "its one point" for point in (pair.a, pair.b))
        other_output = " Their outputs differ." * (pair.bit_identical is False)
        yield f"Best against best: {_change(pair)}, from {a} in A to {b} in B.{other_output}"
    if len(bests) > 1 and (mean := geometric_mean([p.ratio for p in bests if p.ratio and p.verdict in JUDGED])):
        yield f"Geometric mean of best against best over {len(bests):,} sets of shapes: {mean:.3f} ({speed_up(mean)})."


def _errors_by_op(pairs: Sequence[Pair]) -> Iterator[str]:
    sums: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for pair in pairs:
        if pair.name and pair.a and pair.b and (error := model_error(pair)) is not None:
            modelled = (pair.b if pair.timing_b == MODELLED else pair.a).rows[-1]
            own = sums[op_of(modelled)] if modelled.xb_identity else sums[pair.name]
            own[0] += modelled.all_launches_us
            own[1] += modelled.all_launches_us / (1 + error)
    for op, (modelled_us, measured_us) in sorted(sums.items(), key=lambda item: -item[1][1]):
        times = f"{number(modelled_us)} modelled us against {number(measured_us)} us"
        yield f"The model's error in {op}: {modelled_us / measured_us - 1:+.1%}, {times}."


def _rankings(comparison: Comparison, side: Side) -> dict[str, Ranking]:
    return {} if comparison.by == REGION else side.rankings


def ties(comparison: Comparison, side: Side) -> list[tuple[Ranking, list[Place]]]:
    """Each quantity's ties with its best point. Those that repeat another's, as a rate's may, are left out."""
    found: dict[frozenset[Result], tuple[Ranking, list[Place]]] = {}
    for ranking in _rankings(comparison, side).values():
        if tied := ranking.tied(comparison.trust_in(side)):
            found.setdefault(frozenset(place.point for place in (ranking.best, *tied)), (ranking, tied))
    return list(found.values())


def speed_up(ratio: float) -> str:
    if abs(ratio - 1) < 0.0005:
        return "no change"
    factor = max(ratio, 1 / ratio)
    return f"{factor:.{3 if factor < 1.01 else 2}f}x {'faster' if ratio < 1 else 'slower'}"


def nature(methods: set[str | None]) -> str:
    """What kind of times these are."""
    kinds = sorted("modelled" if method == MODELLED else f"measured ({method})" for method in methods if method)
    return " and ".join(kinds) or "absent"


def heading(exp: str, comparison: Comparison) -> list[str]:
    methods = {pair.timing_a for pair in comparison.pairs}, {pair.timing_b for pair in comparison.pairs}
    return [
        f"{letter}: {exp}, {side.name}, on {side.setup.describe()}. Times are {nature(used)}."
        for letter, side, used in zip("AB", (comparison.a, comparison.b), methods, strict=True)
    ] + totals(comparison)


def conclusions(comparison: Comparison) -> list[str]:
    pairs, counts, axes = comparison.pairs, comparison.counts, comparison.axes
    lines = [f"{counted(len(pairs), 'point')}: " + ", ".join(f"{n:,} {name}" for name, n in counts.items()) + "."]
    if mean := comparison.geometric_mean:
        judged = counted(sum(counts.get(name, 0) for name in JUDGED), "point")
        modelled = ", modelled" if any(pair.timing_b == MODELLED for pair in pairs) else ""
        lines.append(f"Geometric mean of B/A over {judged}: {mean:.3f} ({speed_up(mean)}{modelled}).")
        if failing := counts.get("newly_failing"):
            lines[-1] += f" It leaves out {counted(failing, 'point')} newly failing."
    lines += _best_against_best(comparison)
    if (doubted := [pair.model_right or 0 for pair in pairs if pair.is_trusted is False]) and comparison.trust:
        rates = " to ".join(dict.fromkeys(f"{rate:.0%}" for rate in (min(doubted), max(doubted))))
        lines.append(
            f"Too close to trust: {counted(len(doubted), 'verdict')} from modelled gaps {comparison.trust.limit}. "
            f"At such gaps the model picks the card's winner {rates} of the time."
        )
    if errors := [error for pair in pairs if (error := model_error(pair)) is not None]:
        lines.append(
            f"The model's error over {counted(len(errors), 'point')}: {median(map(abs, errors)):.1%} at the median, "
            f"and {max(errors, key=abs):+.1%} at worst (+ where the modelled time is longer)."
        )
    lines += _errors_by_op(pairs)
    if differing := sum(pair.bit_identical is False for pair in pairs):
        lines.append(f"The output is not bit-identical at {counted(differing, 'point')}.")
    legend = []
    for side in (comparison.a, comparison.b):
        if unverified := sum(result.status == "ok" and not result.verified for result in side.results):
            lines.append(f"Not verified in {side.name}: {counted(unverified, 'point')}.")
        by_point: dict[Result, list[str]] = {}
        for name, ranking in _rankings(comparison, side).items():
            by_point.setdefault(ranking.best.point, []).append(f"{name} {number(ranking.best.value)}")
        found = [f"{named(p, axes)} ({', '.join(texts)})" for p, texts in by_point.items()]
        if found:
            lines.append(f"Best of {side.name}: {'; '.join(found)}.")
        for ranking, tied in ties(comparison, side):
            trust = comparison.trust
            assert trust
            others = [f"{named(point, axes)} ({trust.beside(value, ranking.best.value)})" for value, point in tied]
            lines.append(f"Tied with the best {ranking.metric.name} of {side.name}: {listing(others)}.")
            legend = [trust.legend]
    return lines + legend


def named(point: Result, axes: Sequence[str]) -> str:
    name = point.rows[-1].xb_name if point.is_scripts else None
    return " ".join(filter(None, (label(point.params, axes), name))) or "its one point"


def model_error(pair: Pair) -> float | None:
    """Modelled over measured time, less 1, if the pair has one of each from the same build. A file names no build."""
    if not (pair.ratio and pair.a and pair.b) or (pair.timing_a == MODELLED) == (pair.timing_b == MODELLED):
        return None
    a, b = pair.a.rows[-1], pair.b.rows[-1]
    if a.is_imported or b.is_imported or (a.source_digest == b.source_digest and pair.a.key == pair.b.key):
        return (pair.ratio if pair.timing_b == MODELLED else 1 / pair.ratio) - 1
    return None
