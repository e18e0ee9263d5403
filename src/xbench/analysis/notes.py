"""What a reader of a comparison should know besides its verdicts."""

from collections.abc import Collection, Iterator

from xbench.analysis.comparison import Comparison
from xbench.analysis.matching import exclusive_names
from xbench.analysis.results import names_of
from xbench.analysis.rows import FAILURES, MODELLED
from xbench.analysis.selection import Side, setups, side
from xbench.analysis.text import listing
from xbench.analysis.totals import INPUTS, REGION
from xbench.terminal import counted

# Repeats are said to drift more than assumed from here on.
NOTABLE_DRIFTS = 1.5


def notes(comparison: Comparison, ignore: Collection[str]) -> Iterator[str]:
    assumed = comparison.thresholds.drift
    if comparison.drift > NOTABLE_DRIFTS * assumed:
        drift = f"{comparison.drift:.1%}, not the {assumed:.1%} assumed"
        yield f"Repeated runs drift by {drift}, so the intervals are wider."
    if interleaved := sum(pair.interleaved for pair in comparison.pairs):
        yield f"The rounds were run interleaved: only those runs are used for {counted(interleaved, 'point')}."
    if not any(pair.is_to_baseline for pair in comparison.pairs[:1]):
        yield from _on_parameters(comparison, ignore)
    if any(
        p.timing_b == MODELLED and p.verdict in ("faster", "slower") and not p.model_right for p in comparison.pairs
    ):
        unknown = "between two chips" if comparison.trust_in(comparison.b) else "in this version"
        yield f"How often the model picks the card's winner {unknown} is not known."
    for one in (comparison.a, comparison.b):
        yield from left_out(one)
    in_a, in_b = circumstances(comparison.a), circumstances(comparison.b)
    for kind in in_a:
        if in_a[kind] and in_b[kind] and len({*in_a[kind], *in_b[kind]}) > 1:
            yield f"{kind}: {listing(in_a[kind])} against {listing(in_b[kind])}."


def _on_parameters(comparison: Comparison, ignore: Collection[str]) -> Iterator[str]:
    a, b = comparison.a, comparison.b
    only_a, only_b = exclusive_names(a.results, b.results, ignore)
    if only_a and only_b:
        rule = "only where their values are equal" if len(only_a) == len(only_b) == 1 else "nowhere"
        yield (
            f"Only {a.name} has {listing(only_a)}, and only {b.name} has {listing(only_b)}. That may be a renaming, so "
            f"points are matched {rule}. --ignore {','.join(only_a + only_b)} matches them on the other parameters."
        )
        return
    if only_a or only_b:
        holder = a if only_a else b
        yield f"Only {holder.name} has {listing(only_a or only_b)}; points are matched on the other parameters."
    if not any(pair.a and pair.b for pair in (*comparison.pairs, *comparison.totals)):
        values_a, values_b = (set().union(*(result.key for result in one.results)) for one in (a, b))
        agreeing = {name for name, _ in values_a & values_b} | {comparison.by, *ignore, *only_b, INPUTS, REGION}
        apart = [name for name in names_of(b.results) if name not in agreeing]
        advice = f" They share no value of {listing(apart)}; --ignore {','.join(apart)} pairs them anyway."
        yield "No point has the same parameters on both sides." + (advice if apart else "")


def left_out(one: Side) -> Iterator[str]:
    if one.left_out:
        yield f"Left out of {one.name}: {counted(len(one.left_out), 'row')} not from {one.setup.describe()}."
    for setup in setups(one.left_out):
        if failed := sum(result.status in FAILURES for result in side("", one.left_out, setup).results):
            yield f"In {one.name}, {counted(failed, 'point')} failed on {setup.describe()}."
    if rows := sum(result.other_builds for result in one.results):
        yield f"Left out of {one.name}: {counted(rows, 'row')} not known to be of the same build as the point's latest."


def circumstances(one: Side) -> dict[str, list[str]]:
    """What may move times without making them incomparable: for each kind, those that this side has."""
    timed = [row for row in one.rows if row.has_time]
    measured = [row for row in timed if row.timing != MODELLED]
    found: dict[str, set[str | None]] = {
        "The version of ttnn varies": {row.device_version for row in measured},
        "The times come from several cards": {f"chip {row.device_id} of {row.hostname}" for row in measured},
        "The emulator's tt-metal varies": {row.xb_tt_metal for row in timed},
        "The emulator's vector functions vary": {row.xb_vector for row in timed},
    }
    return {kind: sorted(filter(None, values)) for kind, values in found.items()}
