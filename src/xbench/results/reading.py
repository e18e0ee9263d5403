"""Stored rows as reports need them. Whole columns are converted at once, since there may be 100,000 rows."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa

from xbench.analysis.medians import median_errors
from xbench.analysis.rows import COMPARED, IMPORTED, SHOWN, Metric, StoredRow
from xbench.results.columns import COLUMNS, Origin
from xbench.results.encoding import arrow_type, is_json, python_values
from xbench.results.scan import Part, warn_damaged

# Enough files to make conversion cheap for each, and few enough that their samples fit in memory.
BATCH_FILES = 64
# pyarrow decodes without the interpreter's lock, and a shared filesystem is slow to answer each request.
READING_THREADS = 2
OF_FIXED_TYPE = ("started_at", "verified", "total_us", "samples_us")


@cache
def _metrics(text: str | None) -> tuple[Metric, ...]:
    return tuple(
        Metric(name, spec.get("unit") or "", spec.get("better"), bool(spec.get("timed")))
        for name, spec in json.loads(text or "{}").items()
    )


def _steps(columns: Iterable[str]) -> dict[str, Metric]:
    """Each step's time, by its column."""
    numbers = sorted(int(found[1]) for name in columns if (found := re.fullmatch(r"xb_step_(\d+)_us", name)))
    return {f"xb_step_{n}_us": Metric(f"step {n}", "µs", None, timed=True, is_step=True) for n in numbers}


class RowReader:
    def __init__(self, columns: Sequence[str]) -> None:
        # Metrics are added as they are met: a file's other columns are parameters, which xb_params has too.
        self._columns = {*columns, "samples_us", "xb_metrics", "xb_noise"}

    def read(self, parts: Sequence[Part], rounds: Mapping[Origin, str]) -> list[StoredRow]:
        batches = [parts[:1], *(parts[start : start + BATCH_FILES] for start in range(1, len(parts), BATCH_FILES))]
        return [row for batch in batches for row in self._read_batch(batch, rounds)]

    def _read_batch(self, parts: Sequence[Part], rounds: Mapping[Origin, str]) -> list[StoredRow]:
        for schema in {id(part.schema): part.schema for part in parts}.values():
            self._columns |= _steps(schema.names).keys()
        with ThreadPoolExecutor(READING_THREADS) as pool:
            tables = pool.map(lambda part: part.read(self._columns, rounds), parts)
        found = [(part, table) for part, table in zip(parts, tables, strict=True) if table]
        blocks = [block for _, alike in groupby(found, lambda pair: pair[1].schema) if (block := _block(list(alike)))]
        specs = [_values(block, "xb_metrics") for block in blocks]
        names = {metric.name for texts in specs for text in set(texts) for metric in _metrics(text)}
        if not names <= self._columns:
            self._columns |= names
            return self._read_batch(parts, rounds)
        return [row for pair in zip(blocks, specs, strict=True) for row in _rows(*pair)]


def _block(alike: Sequence[tuple[Part, pa.Table]]) -> pa.Table | None:
    """Tables of one schema as one. A file that another tool wrote again may have other types, such as wider lists."""
    block = pa.concat_tables(table for _, table in alike)
    try:
        for name in OF_FIXED_TYPE:
            expected = arrow_type(COLUMNS[name].type)
            if block.field(name).type != expected:
                block = block.set_column(block.column_names.index(name), name, block[name].cast(expected))
    except (KeyError, pa.ArrowException) as error:
        for part, _ in alike:
            warn_damaged(part.path, error)
        return None
    return block.combine_chunks()


def _rows(block: pa.Table, specs: list[str | None]) -> Iterator[StoredRow]:
    columns = {name: _values(block, name) for name in (*COMPARED, *SHOWN)}
    steps = _steps(block.column_names)
    kinds, numbers = {}, {}
    for text in set(specs):
        by_column = steps | {metric.name: metric for metric in _metrics(text)}
        kinds[text] = tuple(by_column.values())
        numbers[text] = list(zip(*(_numbers(block, name) for name in by_column), strict=True)) or [()] * len(block)
    metrics, values = [kinds[text] for text in specs], [numbers[text][index] for index, text in enumerate(specs)]
    noise = _noise(block, columns["total_us"])
    if IMPORTED in columns["xb_script"]:  # most have one sample, and an assumed noise
        given = zip(columns["xb_script"], _values(block, "xb_noise"), noise, strict=True)
        noise = [stored if script == IMPORTED and stored else found for script, stored, found in given]
    columns |= {
        "noise": noise,
        "metrics": metrics,
        "values": values,
        "is_total": [False] * len(block),
    }
    return map(StoredRow._make, zip(*(columns[name] for name in StoredRow._fields), strict=True))


def _values(block: pa.Table, name: str) -> list[Any]:
    if block.schema.get_field_index(name) < 0:
        return [None] * len(block)
    field, column = block.field(name), block[name].chunk(0)
    if column.null_count == len(column) and name not in ("started_at", "verified"):
        return [None] * len(column)
    if name == "started_at":
        return [moment or 0 for moment in column.view(pa.int64()).to_pylist()]
    if name == "verified":
        return [", ".join(names or ()) for names in column.to_pylist()]
    if is_json(field) or field.type != pa.string():
        return python_values(field, column)
    encoded = column.dictionary_encode(null_encoding="encode")  # so that each string is made once
    return list(np.array(encoded.dictionary.to_pylist(), object)[_viewed(encoded.indices, np.int32)].tolist())


def _viewed(numbers: pa.Array, dtype: type[np.number]) -> np.ndarray:
    """`to_numpy` would import pandas, which takes a tenth of a large comparison's time."""
    return np.frombuffer(numbers.buffers()[1] or b"", dtype, len(numbers), numbers.offset * np.dtype(dtype).itemsize)


def _numbers(block: pa.Table, name: str) -> list[float | None]:
    return [value if isinstance(value, int | float) and value - value == 0 else None for value in _values(block, name)]


def _noise(block: pa.Table, totals: list[float | None]) -> list[float]:
    errors = np.full(len(block), np.nan)
    lists = block["samples_us"].chunk(0)
    samples, offsets = _viewed(lists.values, np.float64), _viewed(lists.offsets, np.int32)
    counts = np.diff(offsets)
    with np.errstate(all="ignore"):
        for count in set(counts.tolist()):
            rows = np.flatnonzero(counts == count)
            errors[rows] = median_errors(samples[offsets[rows, None] + np.arange(count)])
        errors /= np.abs(np.array(totals, float))
    return list(errors.tolist())
