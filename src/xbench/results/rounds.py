"""Opening, joining, renaming and dropping rounds. A round's runs agree on each file that they share."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from xbench.analysis.text import listing
from xbench.digests import digest_of
from xbench.errors import UserError
from xbench.inputs.names import GENERATED, IMPORTS
from xbench.results.catalog import Catalog, named
from xbench.results.ledger import VARIANT, Entry, locked, read_entries, write_entry
from xbench.results.sorting import SHOWN_ID_LENGTH, Round, differences, round_id


def list_rounds(outputs: Path) -> list[Round]:
    """Those that have rows, oldest first, under the names that `read_rows` gives them."""
    catalog = Catalog(Path(outputs))
    return [replace(round, name=catalog.label(round)) for round in catalog.rounds]


class Joined(NamedTuple):
    id: str
    name: str
    label: str  # its name, with its id if it has a namesake
    hashes: dict[str, str]  # of the files that the run has brought to it
    changed: list[str]  # if it is new, those that differ from the round before

    @classmethod
    def of(cls, round: Round, label: str) -> "Joined":
        return cls(round.id, label.removesuffix(f"@{round.id[:SHOWN_ID_LENGTH]}"), label, {}, [])

    @property
    def opening(self) -> str:
        files = dict.fromkeys(name.partition(VARIANT)[0] for name in self.changed if VARIANT not in name)
        files = files or dict.fromkeys(_variant(name.partition(VARIANT)[0]) for name in self.changed)
        return f"Round {self.label} opens, since these changed: {', '.join(files)}"


def _variant(name: str) -> str:
    return name if name.startswith(GENERATED) else f"the files that {name} includes"


def join_round(
    outputs: Path, hashes: dict[str, str], name: str | None, note: str, workspace: Path, current: str | None = None
) -> Joined:
    """The round of a run that uses files with these hashes. `current` is the id of one that it has joined already."""
    if name is not None and not name.strip():
        raise UserError("round= needs a name. Leave it out to have rounds numbered.")
    user = digest_of(os.uname().nodename, workspace)
    with locked(outputs):
        catalog = Catalog(outputs)
        kept = [round for round in catalog.all_rounds if not round.dropped]
        before = next((round for round in catalog.all_rounds if round.id == current), None)
        candidates = [before] if before else [] if name is None else named(name, catalog.rounds) or named(name, kept)
        # Imported files make a line of rounds of their own, since nothing says what sources they ran.
        line = [round for round in kept if _is_imported(round.files) == _is_imported(hashes)]
        before = before or _nearest(catalog, line, hashes, user)
        continues = not name and not _is_imported(hashes)
        joined = _to_join(catalog, [before] if before and continues else candidates, hashes, name)
        if joined is None:
            id, name = round_id(os.urandom(16)), name or _next_number(catalog)
            write_entry(outputs, Entry(id, True, before.id if before else None, name, note, files=hashes, user=user))
            return Joined(
                id, name, name, hashes, differences(catalog.sorter.files_of(before), hashes) if before else []
            )
        added = {file: hashed for file, hashed in hashes.items() if file not in joined.files}
        if added or user not in joined.users:
            write_entry(outputs, Entry(joined.id, files=added, user=user))
    is_ambiguous = any(other is not joined for other in named(joined.name, catalog.rounds))
    return Joined(joined.id, joined.name, joined.full_name if is_ambiguous else joined.name, hashes, [])


def _is_imported(files: Mapping[str, str]) -> bool:
    return bool(files) and all(name.startswith(IMPORTS) and name.endswith(".programs") for name in files)


def _nearest(catalog: Catalog, kept: list[Round], hashes: Mapping[str, str], user: str) -> Round | None:
    """The round that a run continues. Merged stores have several lines of rounds, and then it is the end of the line
    that has most of its files, or else the last round that this workspace was in.
    """
    followed = {next((one for one in round.line if not one.dropped), None) for round in kept}
    own = next((round for round in reversed(kept) if user in round.users), None)
    ends = [round for round in kept if round not in followed or round is own]

    def agreement(end: Round) -> int:
        held = {name: hashed for one in reversed([end, *end.line]) for name, hashed in one.files.items()}
        return len((held | catalog.sorter.files_of(end)).items() & hashes.items())

    return max(reversed(ends), key=lambda end: (agreement(end), end is own)) if ends[1:] else next(iter(ends), None)


def _to_join(catalog: Catalog, candidates: list[Round], hashes: Mapping[str, str], name: str | None) -> Round | None:
    for round in reversed(candidates):
        held = catalog.sorter.files_of(round)
        conflicts = [each.partition(VARIANT)[0] for each in differences(held, hashes)]
        # With neither entries nor snapshots, nothing shows that the last round had these sources.
        if not conflicts and (held or name is not None or not round.origins):
            return round
    # A name whose rows are all gone is free again.
    if name is not None and candidates and candidates[0].origins:
        raise UserError(
            f"Round '{name}' holds other sources: {', '.join(dict.fromkeys(conflicts))} changed since. "
            "Give a new name, or leave round= out to open the next number."
        )
    return None


def _next_number(catalog: Catalog) -> str:
    """Above those of renamed and dropped rounds too, so that a number never comes to mean other code."""
    names = {name for round in catalog.all_rounds for name in (round.name, *round.former_names)}
    return str(max((int(name) for name in names if name.isdecimal()), default=0) + 1)


def rename_round(outputs: Path, old: str, new: str) -> None:
    if not new.strip():
        raise UserError("A round's name cannot be empty.")
    with locked(_existing(outputs)):
        catalog = Catalog(outputs)
        round = catalog.find(old, catalog.rounds, str(outputs))
        if any(other is not round for other in named(new, catalog.rounds)):
            raise UserError(f"There is a round '{new}' already. Rename or drop it first.")
        write_entry(outputs, Entry(round.id, name=new))


def drop_round(outputs: Path, name: str) -> str:
    """Hides the round's rows, and frees its name. Returns the name by which it can be restored."""
    with locked(_existing(outputs)):
        catalog = Catalog(outputs)
        round = catalog.find(name, catalog.rounds, str(outputs))
        if writing := [str(part.path) for part in round.parts if not part.is_sealed]:
            raise UserError(f"A run is still storing rows in round '{name}', in {listing(writing)}. Let it end first.")
        write_entry(outputs, Entry(round.id, dropped=True))
    return round.full_name if named(round.name, catalog.dropped) else round.name


def dropped_ids(outputs: Path) -> set[str]:
    states = {entry.id: entry.dropped for _, entry in read_entries(outputs) if entry.dropped is not None}
    return {id for id, is_dropped in states.items() if is_dropped}


def restore_round(outputs: Path, name: str) -> str:
    """Undoes a drop. Returns the name that the round now goes by."""
    with locked(_existing(outputs)):
        catalog = Catalog(outputs)
        round = catalog.find(name, catalog.dropped, f"What was dropped from {outputs}")
        write_entry(outputs, Entry(round.id, dropped=False))
    return round.full_name if named(round.name, catalog.rounds) else round.name


def _existing(outputs: Path) -> Path:
    if not outputs.is_dir():
        raise UserError(f"There is no folder {outputs.absolute()}. Name the results' folder with --outputs.")
    return outputs
