"""One experiment's rounds. Rows are read when they are asked for."""

from collections.abc import Sequence
from operator import attrgetter

from xbench.analysis.rows import StoredRow
from xbench.analysis.totals import with_totals
from xbench.results import upgrade
from xbench.results.catalog import Catalog
from xbench.results.reading import RowReader


class History:
    def __init__(self, catalog: Catalog, exp: str, columns: Sequence[str]) -> None:
        self.exp = exp
        self.outputs = catalog.outputs
        self._catalog = catalog
        self._rounds = {catalog.label(round): round for round in catalog.rounds_of(exp)}
        self._names = {round: name for name, round in self._rounds.items()}
        self.rounds = list(self._rounds)  # oldest first
        self._reader = RowReader(columns)
        self._rows: dict[str, list[StoredRow]] = {}

    def find(self, typed: str) -> str:
        """The name of the round that a user means."""
        return self._names[self._catalog.find(typed, list(self._names), f"'{self.exp}'")]

    def before(self, name: str) -> list[str]:
        """The rounds that this one may be taken to continue, the nearest first.

        In merged stores, those are the rounds that its own store had when it opened, and not a colleague's.
        """
        round = self._rounds[name]
        line = [self._names[earlier] for earlier in round.line if earlier in self._names]
        return line if line or name != round.name else self.rounds[: self.rounds.index(name)][::-1]

    def rows(self, name: str) -> list[StoredRow]:
        """Oldest first, and then the totals of scripts."""
        self.fetch([name])
        return self._rows[name]

    def fetch(self, names: Sequence[str]) -> None:
        """Reads these rounds together, which is quicker than one by one."""
        found: dict[str, list[StoredRow]] = {name: [] for name in names if name not in self._rows}
        held = {name: self._rounds[name].origins[self.exp] for name in found}
        files = dict.fromkeys(part for origins in held.values() for parts in origins.values() for part in parts)
        rows = self._reader.read(list(files), {origin: name for name in held for origin in held[name]})
        for row in upgrade.stored_rows(self.outputs, rows):
            found[row.round].append(row)
        self._rows |= {
            name: with_totals(self.exp, sorted(own, key=attrgetter("started_at"))) for name, own in found.items()
        }
