"""What went wrong with a point in some round, and has not been put right since."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from xbench.analysis.failures import is_fixed
from xbench.analysis.lineages import Lineage, Sighting
from xbench.analysis.steps import Slowdown

# The gravest first.
Kind = Literal["failing", "unchecked", "slower", "uncovered"]


class Trouble(NamedTuple):
    kind: Kind
    good: Sighting  # the last before it began
    since: int
    latest: Sighting
    ratio: float = 1.0


def troubles(lineages: Sequence[Lineage], slowdowns: Sequence[Slowdown]) -> Iterator[Trouble]:
    for lineage in lineages:
        counts = lineage.is_current and not lineage.sightings[-1].result.rows[-1].is_total
        if counts and (trouble := _broken(lineage.sightings) or _changed_unchecked(lineage.sightings)):
            yield trouble
    for step, latest, ratio in slowdowns:
        yield Trouble("slower", step.before, step.after.round, latest, ratio)


def grouped(found: Sequence[Trouble]) -> list[list[Trouble]]:
    """Those of one kind that began together, each group with its worst first."""
    groups = defaultdict(list)
    for trouble in sorted(found, key=lambda trouble: -trouble.ratio):
        groups[trouble.kind, trouble.good.round, trouble.since, trouble.latest.result.rows[-1].is_total].append(trouble)
    return list(groups.values())


def _broken(sightings: Sequence[Sighting]) -> Trouble | None:
    """A point that never passed is no regression."""
    good, trouble = None, None
    for seen in sightings:
        if seen.result.status != "ok":
            trouble = good and Trouble("failing", good, trouble.since if trouble else seen.round, seen)
        elif not trouble or is_fixed(trouble.latest.result.rows[-1], seen.result.rows):
            good, trouble = seen, None
    return trouble


def _changed_unchecked(sightings: Sequence[Sighting]) -> Trouble | None:
    latest = sightings[-1]
    if not (good := latest.strays_from):
        return None
    return Trouble("unchecked", good, next(seen.round for seen in sightings if seen.strays_from is good), latest)
