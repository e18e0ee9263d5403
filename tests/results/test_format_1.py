"""format_1/ was written by the first release. Every later xbench must read it: never write it again."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from xbench.comparing import compare
from xbench.results.rounds import join_round
from xbench.results.snapshots import read_snapshot
from xbench.results.store import load


@pytest.fixture
def outputs(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "outputs")


def test_its_parquet_file_and_its_journal_load(outputs):
    frame = load(outputs)
    assert frame[["round", "depth", "total_us", "gbps"]].values.tolist() == [
        ["1", 2, 10, 8],
        ["1", "auto", 20, 4],
        ["1.10", 2, 5, 16],
        ["1.10", "auto", 10, 8],
    ]
    first = frame.iloc[0]
    assert (first["mask"], first.defs, first.fast, first.verified) == (2**64, ["A"], True, ["same"])
    assert first.samples_us[:3] == [9.9, 10, 10.1] and first.started_at == pd.Timestamp("2026-01-01", tz="UTC")


def test_its_rounds_compare_and_can_be_joined(outputs):
    assert compare("demo", outputs=outputs).verdict.tolist() == ["faster", "faster"]
    files = read_snapshot(outputs, load(outputs, round="1.10").source_digest[0])
    assert files == {"kernels/demo/notes.txt": b"version 1\n"}
    assert join_round(outputs, files, None, "") == ("1.10", [])
