"""Keeping results/ readable as one table.

pandas and pyarrow read a folder with the schema of its first file. They drop the columns that it lacks, and fail if a
later file's values do not fit it. Where that would happen, a file with no rows and a schema for them all is put first.
"""

import os
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from xbench.results.columns import FORMAT_VERSION
from xbench.results.encoding import VERSION_KEY, to_parquet
from xbench.results.files import write_atomically
from xbench.results.journal import RESULTS
from xbench.results.scan import parts

PREFIX = "0-schema-"


def update_folder_schema(outputs: Path) -> None:
    sealed = [part for part in parts(outputs) if part.is_sealed]
    schemas = list({id(part.schema): part.schema for part in sealed if part.origins}.values())
    types = _common_types(schemas)
    first = dict(zip(sealed[0].schema.names, sealed[0].schema.types, strict=True)) if sealed else {}
    if all(first.get(name) == kind for name, kind in types.items()):
        return
    fields = [pa.field(name, kind) for name, kind in types.items() if kind is not None]
    schema = pa.schema(fields, metadata={VERSION_KEY: str(FORMAT_VERSION)})
    # The newest sorts first, and no two stores make the same name. Older ones stay: git would take two people's
    # replacements of one for conflicting renamings.
    path = outputs / RESULTS / f"{PREFIX}{10**19 - time.time_ns()}-{os.urandom(4).hex()}.parquet"
    write_atomically(outputs, path, to_parquet(pa.Table.from_batches([], schema)))


def _common_types(schemas: Sequence[pa.Schema]) -> dict[str, pa.DataType | None]:
    found = defaultdict(set)
    for field in (field for schema in schemas for field in schema):
        found[field.name].add(field.type)
    return {name: _common_type(types) for name, types in found.items()}


def _common_type(types: set[pa.DataType]) -> pa.DataType | None:
    """What all can be cast to. None for lists beside single values."""
    types = types - {pa.null()}
    if len(types) < 2:
        return next(iter(types), pa.null())
    lists = [kind for kind in types if pa.types.is_list(kind)]
    if lists:
        inner = _common_type({kind.value_type for kind in lists}) if len(lists) == len(types) else None
        return None if inner is None else pa.list_(inner)
    return pa.float64() if types == {pa.int64(), pa.float64()} else pa.string()
