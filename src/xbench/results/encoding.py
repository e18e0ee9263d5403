"""Rows as lines of JSON and as typed Arrow tables."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from xbench.results.columns import COLUMNS, FORMAT_VERSION, INDEXED

if TYPE_CHECKING:
    import pyarrow as pa

Row = dict[str, Any]

VERSION_KEY = b"xbench.format"
# Marks a column whose values share no type, such as 1 and "auto". It holds each value's JSON.
JSON_FIELD = {b"xbench.encoding": b"json"}
LIST = "list of "
# Doubles hold every integer up to here.
EXACT_IN_FLOAT = 2**53


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return value.tolist() if hasattr(value, "tolist") else str(value)


_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_plain)


def to_line(row: Mapping[str, Any]) -> bytes:
    return _ENCODER.encode(row).encode(errors="replace") + b"\n"


def shared_type(values: Iterable[Any]) -> str | None:
    """The type that holds all of `values` without loss: "json" if there is none, None if they are all null."""
    present = [value for value in values if value is not None]
    types = set(map(type, present))
    if not types:
        return None
    if types == {str}:
        return "text"
    if types == {bool}:
        return "bool"
    if types == {float}:
        return "float"
    if types == {int}:
        return "int" if min(present) >= -(2**63) and max(present) < 2**63 else "json"
    if types == {int, float}:
        return "float" if all(abs(value) <= EXACT_IN_FLOAT for value in present if type(value) is int) else "json"
    if types == {list}:
        items = [item for value in present for item in value]
        inner = shared_type(items) or "null"
        # pandas turns a null inside a list into NaN, and the integers beside it into floats.
        return "json" if inner == "json" or None in items else LIST + inner
    return "json"


def _column_type(name: str, values: Sequence[Any]) -> str | None:
    found = shared_type(values)
    if name not in COLUMNS:
        return found
    declared = COLUMNS[name].type
    fits = (
        found is None
        or (declared, found) in (("time", "text"), ("float", "int"), (LIST + "float", LIST + "int"))
        or (declared.startswith(LIST) and found.startswith(LIST) and not any(values))
    )
    return declared if fits else found


def arrow_type(name: str | None) -> pa.DataType:
    import pyarrow as pa

    if name is None or name == "null":
        return pa.null()
    if name.startswith(LIST):
        return pa.list_(arrow_type(name.removeprefix(LIST)))
    types = {"bool": pa.bool_(), "int": pa.int64(), "float": pa.float64(), "time": pa.timestamp("us", "UTC")}
    return types.get(name, pa.string())


def _to_array(values: Sequence[Any], kind: str | None) -> pa.Array:
    import pyarrow as pa

    if kind in ("json", "time"):
        convert = _ENCODER.encode if kind == "json" else datetime.fromisoformat
        values = [None if value is None else convert(value) for value in values]
    return pa.array(values, arrow_type(kind))


def to_table(rows: Sequence[Row]) -> pa.Table:
    """A table of rows that were parsed from lines. It has all of COLUMNS, then the others as first seen."""
    import pyarrow as pa

    fields, arrays = [], []
    metrics = {name for text in {row.get("xb_metrics") for row in rows} for name in json.loads(text or "{}")}
    for name in dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)]):
        values = [row.get(name) for row in rows]
        kind = _column_type(name, values) or ("float" if name in metrics else None)
        fields.append(pa.field(name, arrow_type(kind), metadata=JSON_FIELD if kind == "json" else None))
        arrays.append(_to_array(values, kind))
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields, metadata={VERSION_KEY: str(FORMAT_VERSION)}))


def to_parquet(table: pa.Table) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    # Statistics of other columns would only make the footer slower to read. Dictionaries would double the time to
    # read a file this small, and save no space.
    pq.write_table(table, sink, write_statistics=list(INDEXED), write_page_checksum=True, use_dictionary=False)
    return bytes(sink.getvalue())


def is_json(field: pa.Field) -> bool:
    return bool(field.metadata == JSON_FIELD)


def python_values(field: pa.Field, column: pa.ChunkedArray) -> list[Any]:
    """A column's values as they were appended."""
    values: list[Any] = column.to_pylist()
    return [None if text is None else json.loads(text) for text in values] if is_json(field) else values


def to_rows(table: pa.Table, columns: Collection[str]) -> Iterator[Row]:
    """A column that the table lacks is None."""
    values = {field.name: python_values(field, table[field.name]) for field in table.schema if field.name in columns}
    absent = dict.fromkeys(columns)
    for index in range(len(table)):
        yield absent | {name: column[index] for name, column in values.items()}
