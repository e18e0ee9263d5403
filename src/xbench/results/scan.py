"""Finding every stored row once, in parquet files and journals, while other processes write."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from xbench.results import journal
from xbench.results.columns import FORMAT_VERSION, INDEXED, Origin
from xbench.results.encoding import VERSION_KEY, python_values, to_table
from xbench.results.files import warn

_UNREADABLE = (OSError, ValueError, LookupError, pa.ArrowException)


class _LeftOut(Exception):
    """A file is whole, but is not for this xbench to read."""


class _Outline(NamedTuple):
    schema: pa.Schema
    origins: tuple[Origin, ...]


# A run looks through the store several times, and a sealed file does not change. By path, size and time of change.
_outlines: dict[tuple[Path, int, int], _Outline] = {}
# Decoding a schema takes longer than reading the footer that holds it, and most files have the same one.
_schemas: dict[bytes, pa.Schema] = {}
_leaf_names: dict[bytes, list[str]] = {}  # the column that each of parquet's own is part of


def _newer(version: str) -> _LeftOut:
    return _LeftOut(f"has format version {version}, and this xbench reads up to {FORMAT_VERSION}. Upgrade xbench")


class Part:
    """One file's rows. Opening a parquet file reads only its footer, if that tells which origins it holds."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._table: pa.Table | None = None
        if path.suffix == ".jsonl":
            if not path.name.endswith(journal.SUFFIX):
                raise _newer(path.stem.rpartition(".v")[2])
            self._table = to_table(journal.parse(path, path.read_bytes()))
            outline = _Outline(self._table.schema, self._read_origins())
        else:
            status = path.stat()
            key = (path.absolute(), status.st_size, status.st_mtime_ns)
            outline = _outlines[key] = _outlines.get(key) or self._outline()
        self.schema, self.origins = outline

    @property
    def is_sealed(self) -> bool:
        return self._table is None

    @cached_property
    def _footer(self) -> pq.FileMetaData:
        with pa.OSFile(os.fspath(self.path)) as source:
            return _opened(source).metadata

    @property
    def _encoded(self) -> bytes:
        """Files that have the same have one schema."""
        return bytes((self._footer.metadata or {}).get(b"ARROW:schema") or os.fsencode(self.path))

    def _outline(self) -> _Outline:
        metadata = self._footer.metadata or {}
        if VERSION_KEY not in metadata:
            raise _LeftOut("has no format version, so xbench did not write it")
        if int(metadata[VERSION_KEY]) > FORMAT_VERSION:
            raise _newer(metadata[VERSION_KEY].decode())
        if (encoded := self._encoded) not in _schemas:
            _schemas[encoded] = self._footer.schema.to_arrow_schema()
        return _Outline(_schemas[encoded], self._origin_in_footer(_schemas[encoded]) or self._read_origins())

    def _origin_in_footer(self, schema: pa.Schema) -> tuple[Origin, ...]:
        """The file's one origin, if the statistics show that it has no other."""
        if self._footer.num_row_groups != 1 or not self._footer.num_rows:
            return ()
        group, values = self._footer.row_group(0), dict.fromkeys(INDEXED)
        for name in INDEXED:
            if (position := schema.get_field_index(name)) < 0:
                continue
            column = group.column(position)
            bounds = column.statistics if column.path_in_schema == name else None
            if bounds and bounds.has_min_max and not bounds.null_count and bounds.min == bounds.max:
                values[name] = bounds.min
            elif not bounds or bounds.null_count != group.num_rows:
                return ()
        return (Origin(**values),)

    def _read_origins(self) -> tuple[Origin, ...]:
        return tuple(dict.fromkeys(_origin_of_each_row(self._read(INDEXED))))

    def read(self, columns: Collection[str] | None, rounds: Mapping[Origin, str | None]) -> pa.Table | None:
        """Those of `columns` that the file has, for the origins in `rounds`, which gives each one's round its name.

        None if the file has none of these origins, or is damaged.
        """
        wanted = [origin for origin in self.origins if origin in rounds]
        if not wanted:
            return None
        try:
            table = self._read(None if columns is None else ["round", *columns])
            if len(wanted) == len(self.origins) and all(rounds[origin] == origin.round for origin in wanted):
                return table
            origins = _origin_of_each_row(self._read(INDEXED))
            kept = [index for index, origin in enumerate(origins) if origin in rounds]
            names = pa.array([rounds[origins[index]] for index in kept], pa.string())
            return table.take(kept).set_column(table.column_names.index("round"), "round", names)
        except _UNREADABLE as error:
            warn_damaged(self.path, error)
            return None

    def _read(self, columns: Collection[str] | None) -> pa.Table:
        if self._table is not None:
            return self._table.select([name for name in self._table.column_names if not columns or name in columns])
        with pa.OSFile(os.fspath(self.path)) as source:
            reader = _opened(source, self._footer)
            return reader.read_all(_leaves(reader, self._encoded, columns) if columns else None, use_threads=False)


def _opened(source: pa.NativeFile, footer: pq.FileMetaData | None = None) -> pq.ParquetReader:
    """pq.ParquetFile would list the columns anew for each file, which takes longer than reading them."""
    reader = pq.ParquetReader()
    reader.open(source, metadata=footer, pre_buffer=False, page_checksum_verification=True)
    return reader


def _leaves(reader: pq.ParquetReader, encoded: bytes, columns: Collection[str]) -> list[int]:
    if encoded not in _leaf_names:
        _leaf_names[encoded] = [path[0] for path in reader.column_paths]
    wanted = set(columns)
    return [index for index, name in enumerate(_leaf_names[encoded]) if name in wanted]


def _origin_of_each_row(table: pa.Table) -> list[Origin]:
    columns = {field.name: python_values(field, table[field.name]) for field in table.schema}
    return list(map(Origin._make, zip(*(columns.get(name, [None] * len(table)) for name in INDEXED), strict=True)))


def warn_damaged(path: Path, error: Exception) -> None:
    reason = str(error).strip().partition("\n")[0].rstrip(".")
    warn(f"{path} is damaged or unreadable ({reason}). Its rows are left out.")


def parts(outputs: Path) -> Iterator[Part]:
    """The store's files, oldest first. One that cannot be opened is named in a warning."""
    journal.recover(outputs)
    for stem, copies in sorted(journal.copies(outputs).items()):
        path = copies[0]
        try:
            try:
                yield Part(path)
            except FileNotFoundError:  # sealed since it was listed, or removed
                for path in journal.copies(outputs).get(stem, ())[:1]:
                    yield Part(path)
        except _LeftOut as reason:
            warn(f"{path} {reason}. Its rows are left out.")
        except _UNREADABLE as error:
            warn_damaged(path, error)
