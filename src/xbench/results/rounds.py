"""Rounds: runs that were built from the same version of every file they share."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from xbench.errors import UserError
from xbench.results.columns import FORMAT_VERSION
from xbench.results.files import write_atomically, writing_to
from xbench.results.journal import RESULTS
from xbench.results.store import read_rows

# Names live in this file and in rows, never in a path.
LEDGER = "rounds.json"
# The lock is held for milliseconds, so a wait this long means a stopped process.
LOCK_TIMEOUT_S = 60


@dataclass
class Round:
    name: str
    note: str  # the first one that a run gave
    created_at: str  # ISO 8601, UTC
    files: dict[str, str]  # the SHA-256 of each file that its runs used

    def differences(self, hashes: Mapping[str, str]) -> list[str]:
        return sorted(name for name, digest in hashes.items() if self.files.get(name, digest) != digest)


def list_rounds(outputs: Path) -> list[Round]:
    """The store's rounds, oldest first."""
    path = Path(outputs) / LEDGER
    if not path.exists():
        return []
    try:
        ledger = json.loads(path.read_bytes())
        if ledger["format"] > FORMAT_VERSION:
            raise UserError(
                f"{path} has format version {ledger['format']}, and this xbench reads up to {FORMAT_VERSION}. "
                "Upgrade xbench."
            )
        return [Round(r["name"], r["note"], r["created_at"], dict(r["files"])) for r in ledger["rounds"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is damaged or unreadable ({error}). Remove it: the rows stay, and the next run opens a new round."
        ) from error


def join_round(outputs: Path, files: Mapping[str, bytes], name: str | None, note: str) -> tuple[str, list[str]]:
    """The round of a run that uses `files`. If that is a new one, also the files that differ from the round before."""
    from filelock import FileLock, Timeout

    if name is not None and not name.strip():
        raise UserError("round= needs a name. Leave it out to have rounds numbered.")
    outputs = Path(outputs)
    hashes = {file: hashlib.sha256(content).hexdigest() for file, content in files.items()}
    with writing_to(outputs):
        outputs.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(outputs / ".rounds.lock", timeout=LOCK_TIMEOUT_S):
                rounds = list_rounds(outputs)
                before = _serialized(rounds)
                joined, changed = _choose(outputs, rounds, hashes, name)
                joined.files |= hashes
                joined.note = joined.note or note
                if (after := _serialized(rounds)) != before:
                    write_atomically(outputs, outputs / LEDGER, after)
        except Timeout as error:
            raise UserError(f"Another process has held {error.lock_file} for {LOCK_TIMEOUT_S} s.") from error
    return joined.name, changed


def _choose(outputs: Path, rounds: list[Round], hashes: Mapping[str, str], name: str | None) -> tuple[Round, list[str]]:
    """Appends the round to `rounds` if it is new."""
    if named := next((candidate for candidate in rounds if candidate.name == name), None):
        if conflicts := named.differences(hashes):
            raise UserError(
                f"Round '{name}' holds other sources: {', '.join(conflicts)} changed since. "
                "Give a new name, or leave round= out to open the next number."
            )
        return named, []
    changed = rounds[-1].differences(hashes) if rounds else []
    if name is None and rounds and not changed:
        return rounds[-1], []
    name = name or _next_number(outputs, rounds)
    rounds.append(Round(name, "", datetime.now(timezone.utc).isoformat(), {}))
    return rounds[-1], changed


def _next_number(outputs: Path, rounds: list[Round]) -> str:
    names = {known.name for known in rounds}
    if not rounds and any((outputs / RESULTS).glob("*")):  # rows without a ledger: it was lost, or they were copied
        names = {str(row["round"]) for row in read_rows(outputs, columns=["round"])}
    return str(max((int(name) for name in names if name.isdecimal()), default=0) + 1)


def _serialized(rounds: list[Round]) -> bytes:
    return json.dumps({"format": FORMAT_VERSION, "rounds": [vars(known) for known in rounds]}, indent=1).encode()
