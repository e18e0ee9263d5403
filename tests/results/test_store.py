"""Rows go in and come out, whatever their values."""

import json
import tempfile
import tracemalloc
from datetime import datetime, timezone
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xbench.results import journal
from xbench.results.columns import COLUMNS
from xbench.results.files import StoreWarning
from xbench.results.store import RowWriter, load, read_rows

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner), max_leaves=4
)
ROWS = st.dictionaries(st.sampled_from(["a", "b", "a.b"]), VALUES)


def write(outputs, rows, run_id="r", **columns):
    with RowWriter(outputs, run_id) as writer:
        for row in rows:
            writer.append({"exp": "e", "round": "1", **columns, **row})
    return writer.paths


@given(st.lists(st.lists(ROWS, min_size=1, max_size=4), min_size=1, max_size=3))
def test_any_values_come_back_as_they_were_given(runs):
    names = ["a", "b", "a.b"]
    expected = [{name: row.get(name) for name in names} for rows in runs for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        for rows in runs:
            (path,) = write(Path(folder), rows)
            assert len(pd.read_parquet(path)) == len(rows)
        assert list(read_rows(folder, columns=names)) == expected
        frame = load(folder)
    for name in set(names) & set(frame):
        for value, row in zip(frame[name].tolist(), expected, strict=True):
            assert pd.isna(value) if row[name] is None else value == row[name]
            assert isinstance(value, bool) == isinstance(row[name], bool)


def test_a_file_is_plain_parquet_with_typed_columns(tmp_path):
    moment = datetime(2026, 3, 4, 5, 6, 7, 8, timezone.utc)
    row = {"total_us": 3, "samples_us": [3, 4], "verified": [], "started_at": moment, "n": np.int64(5), "gbps": 1.5}
    (path,) = write(tmp_path, [row | {"flag": True, "defs": ["A"]}])
    schema = pq.read_schema(path)
    assert schema.metadata[b"xbench.format"] == b"1"
    assert schema.names[: len(COLUMNS)] == list(COLUMNS)
    types = {"total_us": pa.float64(), "n": pa.int64(), "flag": pa.bool_(), "message": pa.string()}
    types |= {"samples_us": pa.list_(pa.float64()), "verified": pa.list_(pa.string()), "defs": pa.list_(pa.string())}
    assert {name: schema.field(name).type for name in types} == types
    assert pd.read_parquet(path).started_at[0] == moment


def test_an_added_parameter_stays_an_exact_integer(tmp_path):
    write(tmp_path, [{}])
    write(tmp_path, [{"mask": 2**62 + 1}])
    frame = load(tmp_path)
    assert frame[frame["mask"] == 2**62 + 1].index.tolist() == [1]


DRIFTING = st.sampled_from([None, True, 1, 1.5, "auto", [], [1], [1.5], ["A"], {"k": 1}])


@given(st.lists(st.lists(DRIFTING, min_size=1, max_size=2), min_size=2, max_size=3))
def test_pandas_reads_the_folder_however_a_columns_type_drifts(runs):
    with tempfile.TemporaryDirectory() as folder:
        for values in runs:
            write(Path(folder), [{"x": value, "n": 7} for value in values])
        frame = pd.read_parquet(Path(folder, "results"))
    values = [value for values in runs for value in values]
    assert frame.n.tolist() == [7] * len(values)
    if not any(isinstance(value, list) for value in values):
        assert frame.x.isna().tolist() == [value is None for value in values]


def test_a_metric_without_values_is_still_a_number_and_a_counting_one_stays_exact(tmp_path):
    for value in (None, 2**60 + 1):
        write(tmp_path / "out", [{"rate": value, "xb_metrics": '{"rate": {}}'}])
    assert load(tmp_path / "out").rate.tolist() == [pd.NA, 2**60 + 1]


def test_text_is_not_mistaken_for_the_json_of_a_mixed_column(tmp_path):
    write(tmp_path, [{"n": 1}, {"n": "auto"}])
    write(tmp_path, [{"n": "1"}])
    assert load(tmp_path).n.tolist() == [1, "auto", "1"]


def test_infinities_and_undecodable_text_are_stored(tmp_path):
    write(tmp_path, [{"x": float("-inf"), "y": float("nan"), "note": "a\udc80\n\0b"}])
    (row,) = read_rows(tmp_path)
    assert row["x"] == float("-inf") and np.isnan(row["y"]) and row["note"] == "a?\n\0b"


def test_rows_are_picked_by_experiment_round_and_run(tmp_path):
    rows = [{"n": n, "exp": f"../e{n % 2}", "round": str(n // 2)} for n in range(4)]
    paths = write(tmp_path / "out", rows, "a")
    write(tmp_path / "out", [{"n": 4, "exp": "../e0"}], "b")
    assert [path.parent for path in paths] == [tmp_path / "out/results"] * 2
    assert load(tmp_path / "out", exp="../e0").n.tolist() == [0, 2, 4]
    assert load(tmp_path / "out", exp="../e0", round="1", run_id="a").n.tolist() == [2]
    assert list(read_rows(tmp_path / "out", round="0", columns=["n", "z"])) == [{"n": n, "z": None} for n in (0, 1)]


def test_load_warns_of_mixed_timing_and_of_finding_nothing(tmp_path, recwarn):
    write(tmp_path, [{"timing": "trace"}, {"timing": "none"}])
    load(tmp_path)
    assert not [warning for warning in recwarn if warning.category is StoreWarning]
    write(tmp_path, [{"timing": "model"}])
    with pytest.warns(StoreWarning, match=r"mix timing methods \(model, trace\)"):
        load(tmp_path)
    with pytest.warns(StoreWarning, match="no rows with round '7'"):
        assert list(load(tmp_path, round="7")) == list(COLUMNS)


def truncate(path):
    path.write_bytes(path.read_bytes()[:-100])


def flip_a_digit(path):
    content = path.read_bytes()
    assert b"q1w2e3r4" in content
    path.write_bytes(content.replace(b"q1w2e3r4", b"q1w2e3r5"))


def set_version(version):
    return lambda path: pq.write_table(pq.read_table(path).replace_schema_metadata(version), path)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (truncate, "is damaged"),
        (flip_a_digit, "is damaged"),
        (set_version({"xbench.format": "2"}), "has format version 2"),
        (set_version({}), "has no format version"),
    ],
)
def test_a_bad_file_is_named_and_hides_no_other(tmp_path, spoil, reason):
    paths = [write(tmp_path, [{"n": n, "message": "q1w2e3r4"}])[0] for n in range(3)]
    spoil(paths[1])
    with pytest.warns(StoreWarning, match=f"{paths[1].name} {reason}"):
        assert load(tmp_path).n.tolist() == [0, 2]


def test_a_newer_journal_is_named_and_left_alone(tmp_path):
    write(tmp_path, [{"n": 0}])
    newer = tmp_path / "journals/x.v2.jsonl"
    newer.write_text(json.dumps({"n": 1}) + "\n")
    with pytest.warns(StoreWarning, match="x.v2.jsonl has format version 2"):
        assert load(tmp_path).n.tolist() == [0]
    assert newer.exists()


def test_pandas_gives_every_column_of_the_folder(store):
    store.run("1", ({"n": 1}, 10))
    store.run("1", ({"m": "x"}, 10, {"gbps": 3.0}), exp="other")
    frame = pd.read_parquet(store.outputs / "results")
    assert frame[["n", "m", "gbps"]].fillna(0).values.tolist() == [[1, 0, 0], [0, "x", 3]]


def test_memory_does_not_grow_with_the_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "MAX_ROWS", 100)

    def peak(rows):
        tracemalloc.start()
        try:
            write(tmp_path, ({"n": n, "message": f"{n:>2000}"} for n in range(rows)))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(2000) < 1.2 * peak(200)
