"""Journals: where rows wait, one line of JSON each, until they are sealed into a parquet file.

journals/STEM.v1.jsonl becomes results/STEM.parquet, and is then removed. If another process than its writer seals it,
the file is results/STEM.ROWS.parquet: the journal may be a copy of one that went on growing elsewhere, and the whole
file must find its name free when the stores are merged again. Of the files with one stem, the fullest counts.
"""

import fcntl
import hashlib
import json
import math
import os
import re
import time
from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

from xbench.results.columns import FORMAT_VERSION
from xbench.results.encoding import Row, to_parquet, to_table
from xbench.results.files import STAMP, clear_staging, is_abandoned, sync_folder, warn, write_atomically

JOURNALS = "journals"
RESULTS = "results"
SUFFIX = f".v{FORMAT_VERSION}.jsonl"

# These two bound the memory that sealing takes.
MAX_ROWS = 1000
MAX_BYTES = 8 << 20
# Far below files.ABANDONED_S: nobody appends to a journal that others may take for abandoned.
MAX_AGE_S = 600
# A killed process loses nothing. A power cut loses only rows that came within this of the last sync.
SYNC_INTERVAL_S = 1.0


def _machine() -> str:
    return hashlib.sha256(os.fsencode(os.uname().nodename)).hexdigest()[:6]


def _stem(path: Path) -> str:
    return re.sub(r"(\.v?\d+)?\.(jsonl|parquet)$", "", path.name)


def copies(outputs: Path) -> dict[str, list[Path]]:
    """The journals and parquet files of each stem, the fullest first."""
    found = defaultdict(list)
    # Journals first: one that is sealed between the two listings is then in both, never in neither.
    for folder, pattern in ((JOURNALS, "*.jsonl"), (RESULTS, "*.parquet")):
        for path in (outputs / folder).glob("[!.]" + pattern):
            found[_stem(path)].append(path)
    return {stem: sorted(paths, key=_fullness, reverse=True) if paths[1:] else paths for stem, paths in found.items()}


def _fullness(path: Path) -> tuple[float, bool]:
    if path.suffix == ".parquet":
        return math.inf if path.stem == _stem(path) else int(path.stem.rpartition(".")[2].lstrip("v")), True
    try:
        return path.read_bytes().count(b"\n"), False
    except OSError:  # sealed since it was listed
        return 0, False


def parse(journal: Path, content: bytes) -> list[Row]:
    """The rows in a journal's content. What follows the last newline is an append that never finished."""
    lines = content.split(b"\n")[:-1]
    rows = []
    for line in lines:
        with suppress(ValueError):
            # A power cut can leave a run of zeros in place of earlier lines.
            row = json.loads(line.rpartition(b"\0")[2])
            if isinstance(row, dict):
                rows.append(row)
    if len(rows) < len(lines):
        warn(f"{journal} is damaged: {len(lines) - len(rows)} of its {len(lines)} rows cannot be read.")
    return rows


def _seal(journal: Path, content: bytes, name: str) -> Path | None:
    outputs, rows = journal.parent.parent, parse(journal, content)
    sealed = outputs / RESULTS / f"{name}.parquet"
    if rows:
        write_atomically(outputs, sealed, to_parquet(to_table(rows)))
    journal.unlink(missing_ok=True)
    return sealed if rows else None


class Journal:
    """A journal that this process writes. Its lock tells others that the writer lives."""

    def __init__(self, outputs: Path) -> None:
        stem = f"{datetime.now(timezone.utc):{STAMP}}-{_machine()}-{os.urandom(4).hex()}"
        self._path = outputs / JOURNALS / (stem + SUFFIX)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._file = self._path.open("xb+", buffering=0)
        with suppress(OSError):  # without locks, nobody else can take one either, and so nobody seals it early
            fcntl.flock(self._file, fcntl.LOCK_EX)
        sync_folder(self._path.parent)
        self._opened = time.time()
        self._synced = 0.0
        self._rows = 0

    @property
    def is_due(self) -> bool:
        return self._rows >= MAX_ROWS or self._file.tell() >= MAX_BYTES or time.time() - self._opened > MAX_AGE_S

    def append(self, line: bytes) -> None:
        start, rows = self._file.tell(), line.count(b"\n")
        try:
            while line:
                line = line[self._file.write(line) :]
        except OSError:
            self._file.seek(start)
            self._file.truncate()
            raise
        self._rows += rows
        if time.time() - self._synced > SYNC_INTERVAL_S:
            os.fsync(self._file.fileno())
            self._synced = time.time()

    def seal(self) -> Path | None:
        """Closes the journal, and returns its parquet file if it has rows. After an error, `recover` finishes."""
        with self._file:
            self._file.seek(0)
            return _seal(self._path, self._file.readall(), _stem(self._path))


def recover(outputs: Path) -> None:
    """Seals the journals of dead writers. One that cannot be sealed stays, and readers still see its rows."""
    for journal in (outputs / JOURNALS).glob("*" + SUFFIX):
        with suppress(OSError, ValueError), journal.open("rb+") as file:
            if not is_abandoned(journal):
                # Some shared filesystems keep locks for each machine, and a new journal is empty until it is locked.
                if f"-{_machine()}-" not in journal.name or journal.stat().st_size == 0:
                    continue
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            content = file.read()
            rows = content.count(b"\n")
            _seal(journal, content, f"{_stem(journal)}.{rows}")
    for fullest, *others in copies(outputs).values():
        for path in others:
            # A journal is left to its writer, or to the loop above.
            if fullest.suffix == path.suffix == ".parquet":
                with suppress(OSError):
                    path.unlink()
    clear_staging(outputs)
