"""Which round each stored row belongs to.

A row names its round by id, or, if the first release stored it, only by name. Merged stores can bring other sources
under either, so runs that disagree on a file are kept in rounds apart.
"""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from xbench.errors import UserError
from xbench.inputs.names import GENERATED
from xbench.results import upgrade
from xbench.results.columns import Origin
from xbench.results.files import stamp_of
from xbench.results.ledger import read_entries
from xbench.results.snapshots import file_hashes, read_snapshot

if TYPE_CHECKING:
    from xbench.results.scan import Part

ID_LENGTH = 16
SHOWN_ID_LENGTH = 6
Origins = dict[Origin, list["Part"]]


@dataclass(eq=False)
class Round:
    id: str
    name: str = ""
    opened: str = ""  # a stamp, so that it sorts by time
    after: Round | None = field(default=None, repr=False)  # the round that it continues
    dropped: bool = False
    former_names: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # as the ledger has them
    users: set[str | None] = field(default_factory=set)
    origins: dict[str, Origins] = field(default_factory=dict)  # its rows, by experiment

    @property
    def full_name(self) -> str:
        return f"{self.name}@{self.id[:SHOWN_ID_LENGTH]}"

    @property
    def line(self) -> list[Round]:
        """The rounds that led to this one, the nearest first."""
        found: dict[Round, None] = {}
        earlier = self.after
        while earlier and earlier not in found:
            found[earlier] = None
            earlier = earlier.after
        return list(found)

    @property
    def parts(self) -> list[Part]:
        return list(dict.fromkeys(part for own in self.origins.values() for parts in own.values() for part in parts))


def round_id(*made_of: object) -> str:
    return hashlib.sha256(ascii(made_of).encode()).hexdigest()[:ID_LENGTH]


def differences(held: Mapping[str, str], hashes: Mapping[str, str]) -> list[str]:
    """The files that both have, in different versions."""
    return sorted(name for name, digest in hashes.items() if held.get(name, digest) != digest)


class Sorter:
    def __init__(self, outputs: Path) -> None:
        self._outputs = outputs
        self._hashes: dict[str | None, dict[str, str]] = {None: {}}
        self._rounds: dict[str, Round] = {}
        self._kin: dict[str, list[Round]] = defaultdict(list)  # the rounds that share an id or a name in the rows

    def sort(self, parts: Iterable[Part]) -> list[Round]:
        """All rounds, oldest first, dropped ones and those without rows included."""
        for stamp, entry in read_entries(self._outputs):
            round = self._round(entry.id)
            if entry.opens:
                round.opened, round.after = stamp, self._round(entry.after) if entry.after else None
            if entry.name is not None:
                round.former_names.append(round.name)
                round.name = entry.name
            round.dropped = round.dropped if entry.dropped is None else entry.dropped
            round.files |= upgrade.round_files(entry.files)
            round.users.add(entry.user)
        recorded = {round for round in self._rounds.values() if round.opened}
        runs: dict[Origin, Origins] = defaultdict(lambda: defaultdict(list))
        for part in parts:
            for origin in part.origins:
                if origin.exp is not None and origin.round is not None:
                    runs[origin._replace(source_digest=None)][origin].append(part)
        for run, origins in runs.items():
            self._place(run, origins)
        self._line_up([round for round in self._rounds.values() if round.origins and round not in recorded])
        return sorted((round for round in self._rounds.values() if round.opened), key=lambda round: round.opened)

    def files_of(self, round: Round) -> dict[str, str]:
        """The hash of each file that the round is known to hold."""
        digests = dict.fromkeys(origin.source_digest for own in round.origins.values() for origin in own)
        return {name: hashed for digest in digests for name, hashed in self._snapshot(digest).items()} | round.files

    def _round(self, id: str) -> Round:
        return self._rounds.setdefault(id, Round(id))

    def _place(self, run: Origin, origins: Origins) -> None:
        """`origins` are one run's rows of one experiment and round."""
        exp, stem = str(run.exp), run.xb_round_id or f"name {run.round}"
        kin = self._kin[stem]
        if run.xb_round_id and not kin:
            kin.append(self._round(run.xb_round_id))
        # The same on every machine, so that the ledger and later rows can name this round.
        id = round_id(stem, sorted(origin.source_digest or "" for origin in origins))
        agreeing = (round for round in kin if self._agree(round.origins.get(exp, {}), origins, not run.xb_round_id))
        round = self._rounds.get(id) or next(agreeing, None) or self._round(id)
        if round not in kin:
            round.after = kin[0].after if kin else None
            kin.append(round)
        if not round.origins:
            round.former_names.append(str(run.round))
        round.name = round.name or str(run.round)
        round.opened = round.opened or stamp_of(next(iter(origins.values()))[0].path)
        round.origins.setdefault(exp, {}).update(origins)

    def _agree(self, held: Origins, added: Origins, by_points: bool) -> bool:
        if not held or {origin.source_digest for origin in added} <= {origin.source_digest for origin in held}:
            return True
        ours, theirs = (self._versions(origins, by_points) for origins in (held, added))
        return all(ours[key] & theirs[key] for key in ours.keys() & theirs.keys())

    def _versions(self, origins: Origins, by_points: bool) -> dict[str, set[str]]:
        """Of each file. With `by_points`, also of each point's sources: a shadowing header changes no file."""
        found = defaultdict(set)
        for origin, parts in origins.items():
            for name, hashed in self._snapshot(origin.source_digest).items():
                found[name].add(hashed)
            for part in parts if by_points and origin.source_digest else ():
                table = part.read(["xb_params"], {origin: origin.round})
                for point in table["xb_params"].to_pylist() if table else ():
                    found[f"point {point}"].add(str(origin.source_digest))
        return found

    def _snapshot(self, digest: str | None) -> dict[str, str]:
        if digest not in self._hashes:
            self._hashes[digest] = {}
            with suppress(UserError):  # whoever needs its text will be told
                hashes = file_hashes(read_snapshot(self._outputs, str(digest)))
                self._hashes[digest] = {
                    name: hashed for name, hashed in hashes.items() if not name.startswith(GENERATED)
                }
        return self._hashes[digest]

    def _line_up(self, rounds: Sequence[Round]) -> None:
        """Dates and links the rounds that no entry opened. Those of rounds.json are one line, and the rest another."""
        shared = upgrade.shared_ledger(self._outputs)
        has_namesake = {round for round in rounds if len(self._kin[f"name {round.former_names[-1]}"]) > 1}
        listed = set()
        for round in rounds:
            opened, files = shared.get(round.former_names[-1], ("", {}))
            if opened and not (round in has_namesake and differences(files, self.files_of(round))):
                round.opened = opened
                listed.add(round)
        lines: dict[bool, list[Round]] = {True: [], False: []}
        for round in sorted(rounds, key=lambda round: round.opened):
            line = lines[round in listed]
            # No store had two rounds of one name.
            candidates = (
                other
                for other in reversed(line)
                if round not in has_namesake or all(one.name != round.name for one in (other, *other.line))
            )
            round.after = round.after or next(candidates, None)
            line.append(round)
