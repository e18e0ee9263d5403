"""Opening, joining, renaming and dropping rounds. A round's runs agree on each file that they share."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from xbench.analysis.text import listing
from xbench.errors import UserError
from xbench.results.catalog import Catalog, named
from xbench.results.ledger import Entry, locked, read_entries, write_entry
from xbench.results.snapshots import file_hashes
from xbench.results.sorting import Round, differences, round_id


def list_rounds(outputs: Path) -> list[Round]:
    """Those that have rows, oldest first, under the names that `read_rows` gives them."""
    catalog = Catalog(Path(outputs))
    return [replace(round, name=catalog.label(round)) for round in catalog.rounds]


def join_round(outputs: Path, files: Mapping[str, bytes], name: str | None, note: str) -> tuple[str, list[str]]:
    """The round of a run that uses `files`. If that is a new one, also the files that differ from the round before."""
    if name is not None and not name.strip():
        raise UserError("round= needs a name. Leave it out to have rounds numbered.")
    outputs, hashes = Path(outputs), file_hashes(files)
    with locked(outputs):
        catalog = Catalog(outputs)
        kept = [round for round in catalog.all_rounds if not round.dropped]
        joined = _to_join(catalog, kept, hashes, name)
        if joined is None:
            name = name or _next_number(catalog)
            after = kept[-1].id if kept else None
            id = round_id(os.urandom(16))
            write_entry(outputs, Entry(id, opens=True, after=after, name=name, note=note, files=hashes))
            return name, differences(catalog.sorter.files_of(kept[-1]), hashes) if kept else []
        if added := {file: hashed for file, hashed in hashes.items() if file not in joined.files}:
            write_entry(outputs, Entry(joined.id, files=added))
    is_ambiguous = any(other is not joined for other in named(joined.name, catalog.rounds))
    return joined.full_name if is_ambiguous else joined.name, []


def _to_join(catalog: Catalog, kept: list[Round], hashes: Mapping[str, str], name: str | None) -> Round | None:
    candidates = kept[-1:] if name is None else named(name, catalog.rounds) or named(name, kept)
    for round in reversed(candidates):
        held = catalog.sorter.files_of(round)
        conflicts = differences(held, hashes)
        # With neither entries nor snapshots, nothing shows that the last round had these sources.
        if not conflicts and (held or name is not None or not round.origins):
            return round
    # A name whose rows are all gone is free again.
    if name is not None and candidates and candidates[0].origins:
        raise UserError(
            f"Round '{name}' holds other sources: {', '.join(conflicts)} changed since. "
            "Give a new name, or leave round= out to open the next number."
        )
    return None


def _next_number(catalog: Catalog) -> str:
    """Above those of renamed and dropped rounds too, so that a number never comes to mean other code."""
    names = {name for round in catalog.all_rounds for name in (round.name, *round.former_names)}
    return str(max((int(name) for name in names if name.isdecimal()), default=0) + 1)


def round_for_rows(catalog: Catalog, name: str, exp: str | None) -> Round | None:
    """The round that a run was told to write to, though it may have been renamed or dropped since."""
    kept = [round for round in catalog.all_rounds if not round.dropped]
    found = named(name, kept) or [round for round in kept if name in round.former_names]
    return max(reversed(found), key=lambda round: exp in round.origins, default=None)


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
