"""One DataFrame from tables whose columns differ in presence and type."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import pandas as pd
import pyarrow as pa

from xbench.results.columns import COLUMNS
from xbench.results.encoding import arrow_type, is_json, python_values, shared_type

# Without these, a parameter that older rows lack would turn into floats.
NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def to_frame(tables: Sequence[pa.Table]) -> pd.DataFrame:
    if not tables:
        tables = [pa.schema([(name, arrow_type(column.type)) for name, column in COLUMNS.items()]).empty_table()]
    blocks = [pa.concat_tables(alike) for _, alike in groupby(tables, lambda table: _Shape(table.schema))]
    names = dict.fromkeys(name for block in blocks for name in block.column_names)
    return pd.DataFrame({name: _series(name, blocks) for name in names}, copy=False)


class _Shape:
    """A schema whose equality tells JSON from text, which pyarrow's `==` does not."""

    def __init__(self, schema: pa.Schema) -> None:
        self.schema = schema

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Shape) and self.schema.equals(other.schema, check_metadata=True)


def _series(name: str, blocks: Sequence[pa.Table]) -> pd.Series:
    fields = [block.field(name) if block.schema.get_field_index(name) >= 0 else None for block in blocks]
    present = [(field, block) for field, block in zip(fields, blocks, strict=True) if field is not None]
    # A column of nulls says nothing of the type, unless there is no other.
    typed = [field for field, block in present if block[name].null_count < len(block)]
    typed = typed or [field for field, _ in present if field.type != pa.null()]
    types = {field.type for field in typed}
    if len(types) == 1 and not any(is_json(field) or pa.types.is_list(field.type) for field in typed):
        (kind,) = types
        chunks: list[pa.Array] = []
        for field, block in zip(fields, blocks, strict=True):
            chunks += block[name].chunks if field is not None and field.type == kind else [pa.nulls(len(block), kind)]
        column = pa.chunked_array(chunks, kind)
        return column.to_pandas(types_mapper=NULLABLE.get if column.null_count else None)
    values: list[Any] = []
    for field, block in zip(fields, blocks, strict=True):
        values += [None] * len(block) if field is None else python_values(field, block[name])
    numbers = types == {pa.int64(), pa.float64()} and shared_type(values) == "float"
    return pd.Series(values, dtype=float if numbers else object)
