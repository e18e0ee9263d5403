"""Journals: where rows wait, one line of JSON each, until they are sealed into a parquet file.

journals/STEM.v1.jsonl becomes results/STEM.parquet, and is then removed. Where both exist, the parquet file counts.
Sealing one journal twice gives the same file, so whoever does it, no row is doubled.
"""

import fcntl
import hashlib
import json
import os
import time
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

from xbench.results.columns import FORMAT_VERSION
from xbench.results.encoding import Row, to_table
from xbench.results.files import clear_staging, is_abandoned, sync_folder, warn, write_atomically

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


def sealed_path(journal: Path) -> Path:
    return journal.parent.parent / RESULTS / f"{journal.name.partition('.')[0]}.parquet"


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


def _seal(journal: Path, content: bytes) -> Path | None:
    rows = parse(journal, content)
    if rows:
        import pyarrow as pa
        import pyarrow.parquet as pq

        sink = pa.BufferOutputStream()
        # Readers skip files by these statistics. Those of other columns would only make the footer slower to read.
        indexed = ["exp", "round", "run_id"]
        # Dictionaries would double the time to read a file this small, and save no space.
        pq.write_table(to_table(rows), sink, write_statistics=indexed, write_page_checksum=True, use_dictionary=False)
        write_atomically(journal.parent.parent, sealed_path(journal), sink.getvalue().to_pybytes())
    journal.unlink(missing_ok=True)
    return sealed_path(journal) if rows else None


class Journal:
    """A journal that this process writes. Its lock tells others that the writer lives."""

    def __init__(self, outputs: Path) -> None:
        stem = f"{datetime.now(timezone.utc):%Y%m%dT%H%M%S-%f}-{_machine()}-{os.urandom(4).hex()}"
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
        start = self._file.tell()
        try:
            while line:
                line = line[self._file.write(line) :]
        except OSError:
            self._file.seek(start)
            self._file.truncate()
            raise
        self._rows += 1
        if time.time() - self._synced > SYNC_INTERVAL_S:
            os.fsync(self._file.fileno())
            self._synced = time.time()

    def seal(self) -> Path | None:
        """Closes the journal, and returns its parquet file if it has rows. After an error, `recover` finishes."""
        with self._file:
            if not self._path.exists() and time.time() - self._opened > MAX_AGE_S and sealed_path(self._path).exists():
                return sealed_path(self._path)  # it was idle for so long that another machine sealed it
            self._file.seek(0)
            return _seal(self._path, self._file.readall())


def recover(outputs: Path) -> None:
    """Seals the journals of dead writers. One that cannot be sealed stays, and readers still see its rows."""
    for journal in (outputs / JOURNALS).glob("*" + SUFFIX):
        with suppress(OSError, ValueError), journal.open("rb+") as file:
            if not is_abandoned(journal):
                # Some shared filesystems keep locks for each machine, and a new journal is empty until it is locked.
                if f"-{_machine()}-" not in journal.name or journal.stat().st_size == 0:
                    continue
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if sealed_path(journal).exists():
                journal.unlink()
            else:
                _seal(journal, file.read())
    clear_staging(outputs)
