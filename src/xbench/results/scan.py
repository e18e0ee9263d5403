"""Finding every stored row once, in parquet files and journals, while other processes write."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from xbench.results import journal
from xbench.results.columns import COLUMNS, FORMAT_VERSION
from xbench.results.encoding import VERSION_KEY, to_array, to_table
from xbench.results.files import warn

Filters = Mapping[str, Collection[str]]


class _LeftOut(Exception):
    """A file is whole, but is not for this xbench to read."""


def _newer(version: str) -> _LeftOut:
    return _LeftOut(f"has format version {version}, and this xbench reads up to {FORMAT_VERSION}. Upgrade xbench")


class Part:
    """One file's rows. Opening it reads only the footer of a parquet file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._table: pa.Table | None = None
        if path.suffix == ".jsonl":
            if not path.name.endswith(journal.SUFFIX):
                raise _newer(path.stem.rpartition(".v")[2])
            try:
                rows = journal.parse(path, path.read_bytes())
                self._table = to_table(rows)
                return
            except FileNotFoundError:  # sealed since it was listed
                self.path = journal.sealed_path(path)
        self._footer = pq.read_metadata(pa.OSFile(os.fspath(self.path)))
        version = (self._footer.metadata or {}).get(VERSION_KEY)
        if version is None:
            raise _LeftOut("has no format version, so xbench did not write it")
        if int(version) > FORMAT_VERSION:
            raise _newer(version.decode())

    def only_value(self, name: str) -> str | None:
        """The value that all rows have in one of the first text columns, if the footer shows that there is one."""
        if self._table is not None or self._footer.num_row_groups != 1:
            return None
        column = self._footer.row_group(0).column(min(list(COLUMNS).index(name), self._footer.num_columns - 1))
        bounds = column.statistics if column.path_in_schema == name else None
        if bounds and bounds.has_min_max and not bounds.null_count and bounds.min == bounds.max:
            return str(bounds.min)
        return None

    def read(self, columns: Collection[str] | None, filters: Filters) -> pa.Table | None:
        """Those of `columns` that the file has, for the rows that pass. None if none do, or if the file is damaged."""
        try:
            known = {name: self.only_value(name) for name in filters}
            if any(value is not None and value not in filters[name] for name, value in known.items()):
                return None
            undecided = [name for name, value in known.items() if value is None]
            table = self._read(None if columns is None else list(dict.fromkeys([*columns, *undecided])))
            for name in undecided:
                keep = [index for index, value in enumerate(table[name].to_pylist()) if value in filters[name]]
                table = table if len(keep) == len(table) else table.take(to_array(keep, "int"))
        except (OSError, ValueError, LookupError, pa.ArrowException) as error:
            warn_damaged(self.path, error)
            return None
        if columns is not None and undecided:
            table = table.select([name for name in table.column_names if name in columns])
        return table if len(table) else None

    def _read(self, columns: list[str] | None) -> pa.Table:
        if self._table is not None:
            return self._table.select([name for name in self._table.column_names if not columns or name in columns])
        with pa.OSFile(os.fspath(self.path)) as source:
            file = pq.ParquetFile(source, metadata=self._footer, pre_buffer=False, page_checksum_verification=True)
            return file.read(columns, use_threads=False)


def warn_damaged(path: Path, error: Exception) -> None:
    reason = str(error).strip().partition("\n")[0].rstrip(".")
    warn(f"{path} is damaged or unreadable ({reason}). Its rows are left out.")


def parts(outputs: Path) -> Iterator[Part]:
    """The store's files, oldest first. One that cannot be opened is named in a warning."""
    journal.recover(outputs)
    # Journals first: one that is sealed between the two listings is then in both, never in neither.
    waiting = list((outputs / journal.JOURNALS).glob("*.jsonl"))
    by_name = {journal.sealed_path(path).name: path for path in waiting}
    by_name |= {path.name: path for path in (outputs / journal.RESULTS).glob("*.parquet")}
    for _, path in sorted(by_name.items()):
        try:
            yield Part(path)
        except _LeftOut as reason:
            warn(f"{path} {reason}. Its rows are left out.")
        except (OSError, ValueError, pa.ArrowException) as error:
            if path.exists():
                warn_damaged(path, error)


def tables(outputs: Path, columns: Collection[str] | None = None, **equal: str | None) -> Iterator[pa.Table]:
    """A table for each file that has rows with the given `exp`, `round` or `run_id`."""
    filters = {name: (str(value),) for name, value in equal.items() if value is not None}
    for part in parts(outputs):
        if (table := part.read(columns, filters)) is not None:
            yield table
