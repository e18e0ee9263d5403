"""A store's rounds under their present names, and the files that hold their rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from xbench.analysis.text import listing
from xbench.errors import UserError, suggest
from xbench.results.columns import Origin
from xbench.results.journal import JOURNALS, RESULTS
from xbench.results.sorting import Round, Sorter

if TYPE_CHECKING:
    import pyarrow as pa

    from xbench.results.scan import Part


class Catalog:
    def __init__(self, outputs: Path) -> None:
        self.outputs = outputs
        self.parts = _parts(outputs)
        self.sorter = Sorter(outputs)
        self.all_rounds = self.sorter.sort(self.parts)
        self.rounds = [round for round in self.all_rounds if round.origins and not round.dropped]
        self.dropped = [round for round in self.all_rounds if round.origins and round.dropped]
        self._uses = Counter((round.name, exp) for round in self.rounds for exp in round.origins)

    def label(self, round: Round) -> str:
        """Its name, with its id if an experiment has another round of that name, as after stores are merged."""
        return round.full_name if any(self._uses[round.name, exp] > 1 for exp in round.origins) else round.name

    def experiments(self) -> list[str]:
        if not self.rounds:
            raise UserError(
                f"{self.outputs.absolute()} holds no results. "
                "Run an experiment first, or name the folder with --outputs."
            )
        return sorted({exp for round in self.rounds for exp in round.origins})

    def rounds_of(self, exp: str) -> list[Round]:
        if exp not in (known := self.experiments()):
            raise UserError(
                f"{self.outputs.absolute()} holds no results of '{exp}'.{suggest(exp, known)} It has: {listing(known)}."
            )
        return [round for round in self.rounds if exp in round.origins]

    def find(self, name: str, rounds: Sequence[Round], holder: str) -> Round:
        """The one of `rounds` that a user means. `holder` says in an error what has these rounds."""
        found = named(name, rounds)
        if len(found) > 1:
            choices = listing([round.full_name for round in found])
            raise UserError(f"{holder} has {len(found)} rounds named '{name}'. Name one of them: {choices}.")
        if not found:
            labels = [self.label(round) for round in reversed(rounds)]
            known = f" Its rounds, newest first: {listing(labels)}." if labels else ""
            raise UserError(f"{holder} has no round '{name}'.{suggest(name, labels)}{known}")
        return found[0]

    def tables(
        self, columns: Collection[str] | None, exp: str | None, round: str | None, run_id: str | None
    ) -> Iterator[pa.Table]:
        """A table for each file that has such rows. A run that is asked for by id is found even in a dropped round."""
        homes = {origin: one for one in self.all_rounds for own in one.origins.values() for origin in own}
        wanted = None if round is None else named(round, self.all_rounds)
        labels: dict[Origin, str | None] = {}
        for origin in (origin for part in self.parts for origin in part.origins):
            home = homes.get(origin)
            is_shown = not (home and home.dropped) if run_id is None else run_id == origin.run_id
            if is_shown and exp in (None, origin.exp) and (wanted is None or home in wanted):
                labels[origin] = self.label(home) if home else origin.round
        for part in self.parts:
            if table := part.read(columns, labels):
                yield table


def named(name: str, rounds: Sequence[Round]) -> list[Round]:
    return [round for round in rounds if name in (round.name, round.full_name)]


def _parts(outputs: Path) -> list[Part]:
    if not any(any((outputs / folder).glob("*")) for folder in (RESULTS, JOURNALS)):
        return []  # a first run need not wait for pyarrow
    from xbench.results.scan import parts

    return list(parts(outputs))
