"""Each point, followed through a line of rounds. A script's programs must have names that last as their `program`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from xbench.analysis.comparison import bit_identical
from xbench.analysis.matching import by_parameters
from xbench.analysis.results import Key, Result, launcher_of
from xbench.analysis.rows import FAILURES
from xbench.analysis.selection import Side
from xbench.analysis.totals import INPUTS, REGION


class Sighting(NamedTuple):
    round: int  # its position in the line
    result: Result
    model: str | None
    strays_from: "Sighting | None" = None  # the last that was verified, if this has other output and no check


@dataclass(slots=True)
class Lineage:
    sightings: list[Sighting] = field(default_factory=list)  # where it passed or failed
    is_current: bool = True  # false once it goes by other parameters, or its script no longer launches it
    verified: Sighting | None = None  # the last

    def add(self, seen: Sighting) -> None:
        checked = self.verified
        if seen.result.verified:
            self.verified = seen
        elif checked and checked.model == seen.model and seen.result.status == "ok":
            is_same, _ = bit_identical(checked.result.rows, seen.result.rows)
            seen = seen._replace(strays_from=checked if is_same is False else None)
        self.sightings.append(seen)
        self.is_current = True


def lineages(rounds: Sequence[Side], ignore: Collection[str]) -> list[Lineage]:
    """Of points, and then of totals."""
    kinds = [side.results for side in rounds], [side.totals for side in rounds]
    return [lineage for results in kinds for lineage in _follow(rounds, results, ignore)]


def _follow(rounds: Sequence[Side], results: Sequence[list[Result]], ignore: Collection[str]) -> list[Lineage]:
    found: dict[Key, Lineage] = {}
    last_passed: dict[Key, int] = {}  # of each script or test
    earlier: list[Result] = []
    for index, (side, own) in enumerate(zip(rounds, results, strict=True)):
        ran = [result for result in own if result.status == "ok" or result.status in FAILURES]
        if earlier and not all(result.key in found for result in ran):
            for old, new in by_parameters(earlier, ran, {*ignore, INPUTS, REGION}):
                if old and new and new.key not in found:
                    found[new.key] = replace(found[old.key], sightings=list(found[old.key].sightings))
                    # A key inside a section is overridden for one run, and the plain point is still there.
                    found[old.key].is_current &= any("." in name for name in new.params.keys() - old.params.keys())
        for result in ran:
            found.setdefault(result.key, Lineage()).add(Sighting(index, result, side.setup.model))
            if result.is_scripts and result.status == "ok":
                last_passed[launcher_of(result.key)] = index
        earlier = ran or earlier
    for key, lineage in found.items() if last_passed else ():
        lineage.is_current &= last_passed.get(launcher_of(key), 0) <= lineage.sightings[-1].round
    return list(found.values())
