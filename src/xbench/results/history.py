"""Which experiments and rounds a store holds, from the files' footers. Rows are read when they are asked for."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path

from xbench.analysis.text import listing
from xbench.errors import UserError, suggest
from xbench.results.files import warn
from xbench.results.reading import RowReader, StoredRow
from xbench.results.rounds import list_rounds
from xbench.results.scan import Part, parts


class History:
    """One experiment's rounds."""

    def __init__(self, exp: str, files: dict[str, list[Part]], notes: dict[str, str], columns: Sequence[str]) -> None:
        self.exp = exp
        self.notes = notes
        # Rounds that the ledger lacks were there before it, or were copied in. Their files are in order of time.
        self.rounds = [name for name in files if name not in notes] + [name for name in notes if name in files]
        self._files = files
        self._reader = RowReader(columns)
        self._attempts: dict[str, list[StoredRow]] = {}

    def attempts(self, round: str) -> list[StoredRow]:
        """The round's rows, oldest first."""
        if round not in self._files:
            raise UserError(
                f"'{self.exp}' has no round '{round}'.{suggest(round, self.rounds)} "
                f"Its rounds, newest first: {listing(self.rounds[::-1])}."
            )
        self.fetch([round])
        return self._attempts[round]

    def fetch(self, rounds: Sequence[str]) -> None:
        """Reads these rounds together, which is quicker than one by one."""
        found: dict[str, list[StoredRow]] = {name: [] for name in rounds if name not in self._attempts}
        files = list(dict.fromkeys(part for name in found for part in self._files[name]))
        for attempt in self._reader.read(files, {"exp": (self.exp,), "round": set(found)}):
            found[attempt.round].append(attempt)
        self._attempts |= {name: sorted(rows, key=attrgetter("started_at")) for name, rows in found.items()}


class Catalog:
    def __init__(self, outputs: Path) -> None:
        self.outputs = outputs
        self._files: dict[str, dict[str, list[Part]]] = defaultdict(lambda: defaultdict(list))
        for part in parts(outputs):
            for exp, round in _contents(part):
                self._files[exp][round].append(part)
        if not self._files:
            raise UserError(
                f"{outputs.absolute()} holds no results. Run an experiment first, or name the folder with --outputs."
            )
        try:
            self._notes = {known.name: known.note for known in list_rounds(outputs)}
        except UserError as error:
            warn(f"{error} Rounds are taken in the order of their first rows.")
            self._notes = {}

    @property
    def experiments(self) -> list[str]:
        return sorted(self._files)

    def history(self, exp: str, columns: Sequence[str]) -> History:
        if exp not in self._files:
            raise UserError(
                f"{self.outputs.absolute()} holds no results of '{exp}'.{suggest(exp, self._files)} "
                f"It has: {listing(self.experiments)}."
            )
        return History(exp, dict(self._files[exp]), self._notes, columns)


def _contents(part: Part) -> list[tuple[str, str]]:
    exp, round = part.only_value("exp"), part.only_value("round")
    if exp is not None and round is not None:
        return [(exp, round)]
    table = part.read(["exp", "round"], {})
    pairs = (
        zip(table["exp"].to_pylist(), table["round"].to_pylist(), strict=True) if table and table.shape[1] == 2 else ()
    )
    return [pair for pair in dict.fromkeys(pairs) if None not in pair]
